/// The files of histograms, in all their formats.
#pragma once

#include <convoy/module.hpp>

#include "histogram/plot.hpp"

namespace convoy::histogram {

void writeFile(const std::string& path, const std::string& contents);
bool isRootFile(const std::string& path);
bool isHistogramFile(const std::string& path);

/// Takes a CSV or an SVG file. A CSV file has no labels.
Plot readPlot(const std::string& path);
/// Adds histograms, whose files all have one format. The output may be one of the inputs.
void mergeFiles(const MergeRequest& request);

}  // namespace convoy::histogram
