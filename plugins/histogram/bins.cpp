#include "histogram/bins.hpp"

#include <algorithm>
#include <fmt/format.h>

#include <convoy/error.hpp>

namespace convoy::histogram {

namespace {

Interval intervalOf(const std::vector<double>& edges, std::size_t bin) {
  return {bin > 0 ? edges[bin - 1] : -HUGE_VAL, bin < edges.size() ? edges[bin] : HUGE_VAL};
}

void addScaling(Scaling& total, const Scaling& more) {
  const bool sameCrossSection =
      total.crossSectionIsSamples || total.crossSection == more.crossSection;
  if (!sameCrossSection || total.crossSectionIsSamples != more.crossSectionIsSamples ||
      total.luminosity != more.luminosity || total.perWidth != more.perWidth)
    throw Error(
        "it is scaled otherwise than the first histogram; 'convoy plot' shows them together");
  total.sampleSumW += more.sampleSumW;
  // A generator refines its cross-section as it goes, so the later one holds.
  if (more.crossSection.value_or(0) != 0) total.crossSection = more.crossSection;
}

}  // namespace

std::vector<double> equalEdges(double min, double max, int bins) {
  const auto asTyped = [](double value) {
    return std::strtold(fmt::format("{}", value).c_str(), nullptr);
  };
  const long double low = asTyped(min), high = asTyped(max);
  std::vector edges{min};
  for (int index = 1; index < bins; ++index) {
    const auto edge = static_cast<double>((low * (bins - index) + high * index) / bins);
    edges.push_back(std::abs(edge) < 1e-17 * (max - min) ? 0 : edge);
  }
  edges.push_back(max);
  if (std::ranges::adjacent_find(edges, std::greater_equal()) != edges.end())
    throw Error(fmt::format("must be above min, which is {}, by enough for {} bins", min, bins));
  return edges;
}

bool isVariationName(const std::string& name) {
  return !name.empty() && std::ranges::all_of(name, [](unsigned char letter) {
    return std::isalnum(letter) != 0 || letter == '_';
  });
}

Interval Bins::x(int bin) const { return intervalOf(xEdges, bin / (yEdges.size() + 1)); }
Interval Bins::y(int bin) const { return intervalOf(yEdges, bin % (yEdges.size() + 1)); }

bool Bins::isInRange(int bin) const {
  return std::isfinite(x(bin).high - x(bin).low) &&
         (isFlat() || std::isfinite(y(bin).high - y(bin).low));
}

double Bins::width(int bin) const {
  if (!isInRange(bin)) return 1;
  return (x(bin).high - x(bin).low) * (isFlat() ? 1 : y(bin).high - y(bin).low);
}

double Bins::scale(int bin) const {
  const double ofSample =
      scaling.normalises()
          ? *scaling.crossSection * scaling.luminosity.value_or(1) / scaling.sampleSumW
          : 1;
  return scaling.perWidth ? ofSample / width(bin) : ofSample;
}

void Bins::undoScaling() {
  for (Series& each : series) {
    for (int bin = 0; bin < size(); ++bin) each.sums[bin] = each.sums[bin].times(1 / scale(bin));
  }
}

void Bins::add(const Bins& more) {
  if (xEdges != more.xEdges || yEdges != more.yEdges)
    throw Error("its bins are not those of the first histogram");
  if (!std::ranges::equal(series, more.series, {}, &Series::name, &Series::name))
    throw Error("its variations are not those of the first histogram");
  addScaling(scaling, more.scaling);
  for (int bin = 0; bin < size(); ++bin) {
    entries[bin] = std::min(entries[bin] + more.entries[bin], mostEntries);
    for (std::size_t index = 0; index < series.size(); ++index) {
      series[index].sums[bin].weights += more.series[index].sums[bin].weights;
      series[index].sums[bin].squares += more.series[index].sums[bin].squares;
    }
  }
}

}  // namespace convoy::histogram
