#include "histogram/bins.hpp"

#include <algorithm>
#include <fmt/format.h>

#include <convoy/error.hpp>

namespace convoy::histogram {

namespace {

Interval intervalOf(const std::vector<double>& edges, std::size_t bin) {
  return {bin > 0 ? edges[bin - 1] : -HUGE_VAL, bin < edges.size() ? edges[bin] : HUGE_VAL};
}

void requireSameScaling(const Scaling& total, const Scaling& more) {
  const bool sameCrossSection =
      total.crossSectionIsSamples || total.crossSection == more.crossSection;
  if (!sameCrossSection || total.crossSectionIsSamples != more.crossSectionIsSamples ||
      total.luminosity != more.luminosity || total.perWidth != more.perWidth)
    throw Error(
        "it is scaled otherwise than the first histogram; 'convoy plot' shows them together");
}

/// Moves the events of `part` into the `group` that they belong to, and puts the squares right.
void absorb(Bins& total, EventGroup& group, EventGroup& part) {
  group.extend(part);
  part.events = 0;
  part.cells.clear();
  for (auto& [place, cell] : group.cells) {
    if (!group.isMixed) break;
    double& squares = total.series[place.series].sums[place.bin].squares;
    squares = std::max(squares - cell.squares, 0.0);
    squares += cell.squares = cell.weights * cell.weights;
  }
}

OpenEnds joinEnds(Bins& total, OpenEnds earlier, OpenEnds later) {
  EndGroups &ends = earlier.groups, &more = later.groups;
  if (!ends.empty() && !more.empty() && ends.back().isContinuedBy(more.front())) {
    absorb(total, ends.back(), more.front());
    more.erase(more.begin());
  }
  ends.insert(ends.end(), more.begin(), more.end());
  if (ends.size() > 2) ends.erase(ends.begin() + 1, ends.end() - 1);
  if (earlier.cuts && later.cuts) earlier.cuts->end = later.cuts->end;
  return earlier;
}

void addEnds(Bins& total, OpenEnds more) {
  std::vector<OpenEnds>& all = total.ends;
  const auto precedes = [&](const OpenEnds& other) { return other.isFollowedBy(more); };
  if (const auto earlier = std::ranges::find_if(all, precedes); earlier != all.end()) {
    more = joinEnds(total, std::move(*earlier), more);
    all.erase(earlier);
  }
  const auto follows = [&](const OpenEnds& other) { return more.isFollowedBy(other); };
  if (const auto later = std::ranges::find_if(all, follows); later != all.end()) {
    more = joinEnds(total, more, std::move(*later));
    all.erase(later);
  }
  all.push_back(std::move(more));
}

/// Neighbours may know their cut by different names, as a range and a slice do. Their ends stay
/// open, since a later merge may still bring events that lie between them.
void joinGroupsByNumber(Bins& total) {
  for (OpenEnds& earlier : total.ends) {
    for (OpenEnds& later : total.ends) {
      if (&earlier != &later && earlier.sharesGroupWith(later))
        absorb(total, earlier.groups.back(), later.groups.front());
    }
  }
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
  requireSameScaling(scaling, more.scaling);
  for (int bin = 0; bin < size(); ++bin) {
    entries[bin] = std::min(entries[bin] + more.entries[bin], mostEntries);
    for (std::size_t index = 0; index < series.size(); ++index) {
      series[index].sums[bin].weights += more.series[index].sums[bin].weights;
      series[index].sums[bin].squares += more.series[index].sums[bin].squares;
    }
  }
  for (const OpenEnds& each : more.ends) addEnds(*this, each);
}

Coverage Bins::covered() const {
  if (coverage) return *coverage;
  if (!scaling.crossSection) return {};
  SampleTotals sample{.sumW = scaling.sampleSumW};
  if (scaling.crossSectionIsSamples) sample.crossSection = {.value = *scaling.crossSection};
  return Coverage::ofUnknownEvents(sample);
}

void Bins::finishAs(const Coverage& whole) {
  coverage = whole;
  coverage->cuts = {};  // Its ends tell them.
  for (OpenEnds& each : ends) each.cuts = each.cuts.value_or(whole.cuts);
  std::erase_if(ends, [](const OpenEnds& each) { return each.cuts == Coverage::Cuts(); });
  // This comes last, since the numbers of different jobs may be equal by chance.
  joinGroupsByNumber(*this);
  if (!scaling.crossSection) return;
  if (!whole.sample)
    throw Error(
        "it is scaled, but its totals are unknown, as when another program has added to it");
  const SampleTotals& sample = *whole.sample;
  scaling.takeTotalsOf(sample);
  if (scaling.crossSectionIsSamples && sample.events > 0 && !std::isnormal(*scaling.crossSection))
    throw Error("the input has no cross-section to scale to; give one in pb under cross_section");
  // Weights that cancel leave what rounding has made of them.
  const double noise = std::isnan(sample.sumW2) ? 0 : 1e-14 * std::sqrt(sample.sumW2);
  if (whole.shards.empty() && sample.events > 0 &&
      std::copysign(1, *scaling.crossSection) * sample.sumW <= noise)
    throw Error(
        fmt::format("the weights of the sample add up to {}, so it cannot be scaled to a "
                    "cross-section of {} pb",
                    sample.sumW, *scaling.crossSection));
}

std::string Bins::record() const { return coverage ? coverage->toText() + toText(ends) : ""; }

void Bins::readRecord(std::string_view text) {
  const std::string_view first = text.substr(0, text.find('|'));
  coverage = Coverage::fromText(first);
  ends = endsIn(text.substr(first.size()), static_cast<int>(series.size()), size());
}

}  // namespace convoy::histogram
