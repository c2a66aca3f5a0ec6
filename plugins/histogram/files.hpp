/// The CSV and SVG files of a histogram.
#pragma once

#include <convoy/schema.hpp>

#include "histogram/plot.hpp"

namespace convoy::histogram {

/// The labels of the axes that a config has not set.
std::string defaultXLabel(const Column& column);
std::string defaultYLabel(const Schema& table, const Column& column, double binWidth);

void writeFile(const std::string& path, const std::string& contents);
bool isHistogramFile(const std::string& path);
bool isRootFile(const std::string& path);
/// Adds histograms, which are all CSV files or all SVG files.
void mergeFiles(const std::vector<std::string>& inputs, const std::string& output);

}  // namespace convoy::histogram
