/// The work of `convoy plot`.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "histogram/drawing.hpp"
#include "histogram/files.hpp"
#include "histogram/labels.hpp"
#include "histogram/plot_request.hpp"
#include "histogram/root_histograms.hpp"

namespace convoy::histogram {

namespace {

Plot readInput(const PlotRequest::Input& input) {
  if (!isRootFile(input.path)) return readPlot(input.path);
  const std::optional<NamedPlots> plots = RootHistograms::load().read(input.path);
  if (!plots) throw Error("it holds more than histograms");
  if (input.histogram.empty() && plots->size() == 1) return plots->begin()->second;
  std::vector<std::string> names;
  for (const auto& [name, plot] : *plots) {
    for (const Series& series : plot.bins.series) {
      if (names.emplace_back(series.name.empty() ? name : name + "." + series.name) !=
          input.histogram)
        continue;
      Plot chosen = plot;
      if (!series.name.empty()) chosen.bins.series = {{"", series.sums}};
      return chosen;
    }
  }
  throw Error(fmt::format("write FILE:NAME, with one of the names {}", fmt::join(names, ", ")));
}

/// The bins outside the range do not count.
void scaleToUnitArea(Bins& bins) {
  double area = 0;
  for (int bin = 0; bin < bins.size(); ++bin)
    area += bins.isInRange(bin) ? bins.series[0].sums[bin].weights : 0;
  if (!std::isnormal(area)) throw Error("its bins add up to 0, so it cannot have an area of 1");
  bins.scaling = {.perWidth = bins.scaling.perWidth, .crossSection = 1, .sampleSumW = area};
}

void checkFits(const Bins& bins, const std::vector<Curve>& earlier, const PlotRequest& request) {
  if (earlier.empty()) return;
  const Bins& first = earlier[0].bins;
  if (!bins.isFlat() || !first.isFlat())
    throw Error("histograms of two dimensions cannot be overlaid");
  if (bins.scaling.perWidth != first.scaling.perWidth)
    throw Error("it and the first histogram differ in per_bin_width");
  const auto isInPb = [](const Scaling& scaling) {
    return scaling.crossSection && !scaling.luminosity;
  };
  if (isInPb(bins.scaling) != isInPb(first.scaling) && !request.unitArea && !request.yLabel)
    throw Error(
        "only one of it and the first histogram is scaled to pb; give that one a luminosity, or "
        "add --unit-area, or --y-label if their units do agree");
  if (request.ratios && bins.xEdges != first.xEdges)
    throw Error(
        "its bins are not those of the first histogram, so there is no ratio; add --no-ratio");
}

std::string plotAll(const PlotRequest& request) {
  if (request.inputs.size() > mostCurves)
    throw Error(fmt::format("a plot can show {} histograms at most", mostCurves));
  Plot style;
  std::vector<Curve> curves;
  for (const PlotRequest::Input& input : request.inputs) {
    try {
      Plot plot = readInput(input);
      checkFits(plot.bins, curves, request);
      if (plot.yLabel.empty() && plot.bins.isFlat())
        plot.yLabel = labelOfSums(plot.bins, false, false, "");
      if (request.unitArea) {
        scaleToUnitArea(plot.bins);
        (plot.bins.isFlat() ? plot.yLabel : plot.zLabel) =
            plot.bins.scaling.perWidth ? "Probability density" : "Share of entries";
      }
      if (curves.empty()) style = plot;
      curves.push_back({input.label, std::move(plot.bins)});
    } catch (const Error& error) {
      throw Error(fmt::format("cannot plot {}: {}", input.path, error.what()));
    }
  }
  style.title = request.title.value_or(style.title);
  style.xLabel = request.xLabel.value_or(style.xLabel);
  style.yLabel = request.yLabel.value_or(style.yLabel);
  style.logarithmic |= request.logY;
  const Picture picture =
      curves.size() == 1 ? drawHistogram(style) : drawOverlay(curves, style, request.ratios);
  return R"(<svg xmlns="http://www.w3.org/2000/svg")" + picture.finish();
}

}  // namespace

}  // namespace convoy::histogram

extern "C" [[gnu::visibility("default")]] const void* convoyPlotter() {
  static constexpr convoy::histogram::Plotter plotter = convoy::histogram::plotAll;
  return static_cast<const void*>(&plotter);
}
