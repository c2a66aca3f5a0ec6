/// The pictures of histograms.
#pragma once

#include "histogram/plot.hpp"

namespace convoy::histogram {

struct Picture {
  int height;
  std::string elements;

  /// All of an SVG file that follows the first attributes of its `<svg`.
  std::string finish(const std::string& metadata = "") const;
};

/// Steps with error bars, or in two dimensions a map of colours.
Picture drawHistogram(const Plot& plot);

struct Curve {
  std::string name;
  Bins bins;
};

inline constexpr std::size_t mostCurves = 8;

/// Histograms of one dimension in one frame, with the labels and the options of `style`. A panel
/// below it can show their ratios to the first, whose edges they must then share.
Picture drawOverlay(const std::vector<Curve>& curves, const Plot& style, bool withRatios);

}  // namespace convoy::histogram
