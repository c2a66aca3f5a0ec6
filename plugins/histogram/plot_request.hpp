/// What `convoy plot` asks of the histogram plugin.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace convoy::histogram {

struct PlotRequest {
  struct Input {
    std::string path;
    std::string histogram;  ///< Its name in a ROOT file.
    std::string label;      ///< For the legend.
  };

  std::vector<Input> inputs;
  std::optional<std::string> title, xLabel, yLabel;
  bool logY = false, ratios = true, unitArea = false;
};

/// Returns the SVG text, or throws `Error`. The plugin's `convoyPlotter` returns the address of
/// one.
using Plotter = std::string (*)(const PlotRequest&);

}  // namespace convoy::histogram
