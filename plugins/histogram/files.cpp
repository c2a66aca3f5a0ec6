#include "histogram/files.hpp"

#include <algorithm>
#include <fmt/format.h>

#include "histogram/bins_csv.hpp"
#include "histogram/labels.hpp"
#include "histogram/root_histograms.hpp"
#include "io/text/text_writer.hpp"

namespace convoy::histogram {

namespace {

bool isSvgFile(const std::string& path) { return text::fileBeginsWith(path, svgHeader); }

void addPlot(Plot& total, const Plot& more) {
  if (!nameSameQuantity(total.xLabel, more.xLabel) ||
      (!total.bins.isFlat() && total.yLabel != more.yLabel))
    throw Error("its axis has another label than the first");
  total.bins.add(more.bins);
}

NamedPlots readAll(const std::string& path, const std::string& first) {
  if (isRootFile(path) != isRootFile(first) || isSvgFile(path) != isSvgFile(first))
    throw Error("it has another format than " + first);
  if (!isRootFile(path)) return {{"", readPlot(path)}};
  std::optional<NamedPlots> plots = RootHistograms::load().read(path);
  if (!plots) throw Error("it holds more than histograms");
  return std::move(*plots);
}

/// In the format of the file `first`.
void writeAll(const NamedPlots& plots, const std::string& path, const std::string& first) {
  if (isRootFile(first)) {
    RootHistograms::load().write(path, plots);
  } else {
    writeFile(path, isSvgFile(first) ? toSvg(plots.at("")) : toCsv(plots.at("").bins));
  }
}

std::vector<std::string> inOrder(const MergeRequest& request) {
  std::multimap<std::int64_t, std::string> byShard;
  for (const std::string& input : request.inputs) {
    std::int64_t shard = 0;
    try {
      for (const auto& [name, plot] : request.ofOneJob ? NamedPlots() : readAll(input, input))
        shard = plot.bins.firstShard();
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): it is reported when the file is added
    }
    byShard.emplace(shard, input);
  }
  std::vector<std::string> inputs;
  for (const auto& [shard, input] : byShard) inputs.push_back(input);
  return inputs;
}

}  // namespace

void writeFile(const std::string& path, const std::string& contents) {
  text::TextWriter writer(path);
  writer.write(contents);
  writer.close();
}

bool isRootFile(const std::string& path) { return text::fileBeginsWith(path, "root"); }

bool isHistogramFile(const std::string& path) {
  if (isRootFile(path)) return RootHistograms::load().read(path).has_value();
  return text::fileBeginsWith(path, csvHeader) || text::fileBeginsWith(path, csvHeader2d) ||
         isSvgFile(path);
}

Plot readPlot(const std::string& path) {
  std::ifstream file(path);
  return isSvgFile(path) ? fromSvg(file) : Plot{fromCsv(file)};
}

void mergeFiles(const MergeRequest& request) {
  const std::vector<std::string> inputs = inOrder(request);
  const std::string& first = inputs[0];
  NamedPlots total;
  std::map<std::string, std::vector<NamedCoverage>> covered;
  for (const std::string& input : inputs) {
    std::string place = input;
    try {
      const NamedPlots more = readAll(input, first);
      // The modules of one job each bring their own to a file that they share.
      const auto nameOf = &NamedPlots::value_type::first;
      if (!request.ofOneJob && &input != &first &&
          !std::ranges::equal(total, more, {}, nameOf, nameOf))
        throw Error("it has other histograms than " + first);
      for (const auto& [name, plot] : more) {
        if (!name.empty()) place = fmt::format("{}:{}", input, name);
        if (const auto [known, isNew] = total.try_emplace(name, plot); !isNew)
          addPlot(known->second, plot);
        if (!request.ofOneJob) covered[name].push_back({place, plot.bins.covered()});
      }
    } catch (const Error& error) {
      throw Error(fmt::format("cannot add the histogram {}: {}", place, error.what()));
    }
  }
  for (auto& [name, plot] : total) {
    if (CoveredMerge::of(request).whole != nullptr)
      plot.bins.finishAs(*CoveredMerge::of(request).whole);
    if (!request.ofOneJob)
      plot.bins.finishAs(join(covered[name], CoveredMerge::of(request).joining()));
  }
  writeAll(total, request.output, first);
  CoveredMerge::of(request).storesCoverage = true;
}

}  // namespace convoy::histogram
