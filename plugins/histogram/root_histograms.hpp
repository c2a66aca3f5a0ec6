#pragma once

#include <convoy/services/plugin_notes.hpp>

#include "histogram/plot.hpp"

namespace convoy::histogram {

using NamedPlots = std::map<std::string, Plot>;

/// Histograms in ROOT files. The ROOT plugin has the code, so that other jobs need not load ROOT.
class RootHistograms {
 public:
  /// Throws `Error` if that plugin is not built.
  static const RootHistograms& load() {
    static const void* const loaded = callOptionalPlugin("root", "convoyRootHistograms");
    return *static_cast<const RootHistograms*>(loaded);
  }

  /// Each is a TH1D or a TH2D, and has another for each of its variations.
  virtual void write(const std::string& path, const NamedPlots& plots) const = 0;
  /// Not set if the file holds anything else.
  virtual std::optional<NamedPlots> read(const std::string& path) const = 0;

 protected:
  ~RootHistograms() = default;
};

}  // namespace convoy::histogram
