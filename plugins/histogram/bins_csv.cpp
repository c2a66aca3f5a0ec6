#include "histogram/bins_csv.hpp"

#include <algorithm>
#include <array>
#include <boost/algorithm/string/split.hpp>
#include <charconv>
#include <fmt/format.h>

#include <convoy/error.hpp>

namespace convoy::histogram {

namespace {

std::string headerOf(const Bins& bins) {
  std::string header(bins.isFlat() ? csvHeader : csvHeader2d);
  for (std::size_t index = 1; index < bins.series.size(); ++index)
    header += fmt::format(",sum_w:{0},error:{0},sum_w2:{0}", bins.series[index].name);
  const Scaling& scaling = bins.scaling;
  if (scaling.crossSection)
    header += scaling.crossSectionIsSamples ? ",sample_sum_w,sample_cross_section"
                                            : ",sample_sum_w,cross_section";
  if (scaling.luminosity) header += ",luminosity";
  if (scaling.perWidth) header += ",width";
  if (bins.coverage) header += ",coverage";
  return header;
}

/// Bins of the kind that the header describes. They have no edges yet, but for a stand-in in y.
Bins kindOf(const std::string& header) {
  Bins bins;
  bins.series.resize(1);
  std::vector<std::string> names;
  for (const std::string& name :
       boost::split(names, header, [](char letter) { return letter == ','; })) {
    if (name == "y_low") bins.yEdges.push_back(0);
    if (name.starts_with("sum_w:")) bins.series.push_back({name.substr(name.find(':') + 1), {}});
    if (name.ends_with("cross_section") && name.find(':') == std::string::npos)
      bins.scaling.crossSection = 0;
    if (name == "sample_cross_section") bins.scaling.crossSectionIsSamples = true;
    if (name == "luminosity") bins.scaling.luminosity = 0;
    if (name == "width") bins.scaling.perWidth = true;
    if (name == "coverage") bins.coverage = Coverage();
  }
  if (header != headerOf(bins) || !std::ranges::all_of(bins.series.begin() + 1, bins.series.end(),
                                                       isVariationName, &Series::name))
    throw Error("it does not begin with a histogram's header");
  return bins;
}

[[noreturn]] void refuseBin(std::size_t bin) { throw Error(fmt::format("bin {} is damaged", bin)); }

/// Adds the bin's numbers to `bins`, and returns its two intervals.
std::array<Interval, 2> readBin(std::string line, Bins& bins) {
  const std::size_t bin = bins.entries.size();
  line += ',';
  const char *at = line.data(), *end = at + line.size();
  const auto read = [&](auto&... values) {
    const auto readOne = [&](auto& value) {
      const auto [stop, error] = std::from_chars(at, end, value);
      if (error != std::errc() || *stop != ',') refuseBin(bin);
      at = stop + 1;
    };
    (readOne(values), ...);
  };
  Interval x{}, y{-HUGE_VAL, HUGE_VAL};
  double derived = 0;
  read(x.low, x.high);
  if (!bins.isFlat()) read(y.low, y.high);
  for (Series& series : bins.series) {
    Sum& sum = series.sums.emplace_back();
    read(sum.weights, derived, sum.squares);
    if (series.name.empty()) read(bins.entries.emplace_back());
  }
  Scaling& scaling = bins.scaling;
  if (scaling.crossSection) read(scaling.sampleSumW, *scaling.crossSection);
  if (scaling.luminosity) read(*scaling.luminosity);
  if (scaling.perWidth) read(derived);
  if (at != end || bins.entries[bin] < 0 || bins.entries[bin] > mostEntries) refuseBin(bin);
  return {x, y};
}

}  // namespace

std::string toCsv(const Bins& bins) {
  std::string text = headerOf(bins);
  const auto write = [&](const auto&... values) {
    (fmt::format_to(std::back_inserter(text), ",{}", values), ...);
  };
  const Scaling& scaling = bins.scaling;
  // Spreadsheets and Python's reader refuse a long cell, so the record may go on in later rows.
  constexpr std::size_t longestCell = 30'000;
  const std::string record = bins.record();
  const std::size_t cell = std::max(longestCell, record.size() / bins.size() + 1);
  for (int bin = 0; bin < bins.size(); ++bin) {
    text += fmt::format("\n{},{}", bins.x(bin).low, bins.x(bin).high);
    if (!bins.isFlat()) write(bins.y(bin).low, bins.y(bin).high);
    for (std::size_t index = 0; index < bins.series.size(); ++index) {
      const Sum sum = bins.scaled(bin, index);
      write(sum.weights, sum.error(), sum.squares);
      if (index == 0) write(bins.entries[bin]);
    }
    if (scaling.crossSection) write(scaling.sampleSumW, *scaling.crossSection);
    if (scaling.luminosity) write(*scaling.luminosity);
    if (scaling.perWidth) write(bins.width(bin));
    if (bins.coverage) write(record.substr(std::min(bin * cell, record.size()), cell));
  }
  return text + "\n";
}

Bins fromCsv(std::istream& text) {
  std::string line;
  std::getline(text, line);
  Bins bins = kindOf(line);
  std::vector<std::array<Interval, 2>> intervals;
  std::string record;
  while (std::getline(text, line) && !line.empty()) {
    const std::size_t end = bins.coverage ? line.rfind(',') : std::string::npos;
    if (end != std::string::npos) record += line.substr(end + 1);
    intervals.push_back(readBin(line.substr(0, end), bins));
  }

  const bool flat = bins.isFlat();
  bins.yEdges.clear();
  const auto extend = [](std::vector<double>& edges, double edge) {
    if (std::abs(edge) <= largestEdge && (edges.empty() || edge > edges.back()))
      edges.push_back(edge);
  };
  for (const auto& [x, y] : intervals) {
    extend(bins.xEdges, x.high);
    extend(bins.yEdges, y.high);
  }
  const std::size_t expected = (bins.xEdges.size() + 1) * (bins.yEdges.size() + 1);
  if (bins.xEdges.size() < 2 || (!flat && bins.yEdges.size() < 2) || intervals.size() < expected)
    throw Error("it ends before the overflow bin");
  for (int bin = 0; bin < std::ssize(intervals); ++bin) {
    if (bin >= bins.size() || intervals[bin] != std::array{bins.x(bin), bins.y(bin)})
      refuseBin(bin);
  }
  if (bins.coverage) bins.readRecord(record);
  bins.undoScaling();
  return bins;
}

}  // namespace convoy::histogram
