#pragma once

#include <convoy/detail/plugin.hpp>

#include "histogram/plot.hpp"

namespace convoy::histogram {

/// Histograms in ROOT files. The ROOT plugin has the code, so that other jobs need not load ROOT.
class RootHistograms {
 public:
  /// Throws `Error` if that plugin is not built.
  static const RootHistograms& load() {
    return *static_cast<const RootHistograms*>(
        detail::callOptionalPlugin("root", "convoyRootHistograms"));
  }

  /// Writes a file of one TH1D. The plot's texts are the user's own, and not SVG.
  virtual void write(const std::string& path, const std::string& name, const Plot& plot) const = 0;
  virtual bool holdsOnlyHistograms(const std::string& path) const = 0;
  /// Adds histograms of the same name. The output may be one of the inputs.
  virtual void merge(const MergeRequest& request) const = 0;

 protected:
  ~RootHistograms() = default;
};

}  // namespace convoy::histogram
