/// A filled histogram of one or two dimensions.
#pragma once

#include <cmath>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <convoy/services/coverage.hpp>

#include "histogram/counter_events.hpp"

namespace convoy::histogram {

inline constexpr double largestEdge = 1e100;
inline constexpr int mostBins = 1'000'000;
/// Years of filling, and no overflow when two are added.
inline constexpr std::int64_t mostEntries = INT64_MAX / 2;

/// The edges are worked out from the limits as they were typed, so that 0.1 to 0.9 in 8 bins has an
/// edge at 0.3 and not just above it. Throws `Error` unless they rise.
std::vector<double> equalEdges(double min, double max, int bins);

struct Interval {
  double low, high;

  bool operator==(const Interval&) const = default;
};

struct Sum {
  double weights = 0;
  double squares = 0;

  double error() const { return std::sqrt(squares); }
  Sum times(double factor) const { return {weights * factor + 0.0, squares * factor * factor}; }
};

/// The sums of all bins under one choice of weights.
struct Series {
  std::string name;  ///< Empty for the nominal weights.
  std::vector<Sum> sums;
};

/// Letters, digits and '_', which need no quoting in any of the formats.
bool isVariationName(const std::string& name);

/// What the sums are multiplied by when they are shown or written.
struct Scaling {
  bool perWidth = false;
  /// In pb. If it is the sample's, it is 0 for as long as no event has given one.
  std::optional<double> crossSection{};
  bool crossSectionIsSamples = false;
  double sampleSumW = 0;
  std::optional<double> luminosity{};  ///< In 1/pb.

  /// False for a sample of no weight, such as an empty shard. Its sums stay as they are.
  bool normalises() const { return crossSection.value_or(0) != 0 && sampleSumW != 0; }
  void takeTotalsOf(const SampleTotals& sample) {
    sampleSumW = sample.sumW;
    if (crossSectionIsSamples && sample.crossSection) crossSection = sample.crossSection->value;
  }
};

/// Each axis has an underflow and an overflow bin. In two dimensions the bins of one x lie
/// together.
struct Bins {
  std::vector<double> xEdges, yEdges;  ///< The second are empty in one dimension.
  std::vector<std::int64_t> entries;
  /// The nominal weights and then their variations. The sums are not scaled, so that they can be
  /// added.
  std::vector<Series> series;
  Scaling scaling;
  std::optional<Coverage> coverage{};  ///< Releases before 0.4 stored none.
  std::vector<OpenEnds> ends{};

  bool isFlat() const { return yEdges.empty(); }
  int size() const { return static_cast<int>((xEdges.size() + 1) * (yEdges.size() + 1)); }
  Interval x(int bin) const;
  Interval y(int bin) const;
  bool isInRange(int bin) const;
  /// The bin's width or area. It is 1 outside the range.
  double width(int bin) const;
  double scale(int bin) const;
  Sum scaled(int bin, std::size_t variation = 0) const {
    return series[variation].sums[bin].times(scale(bin));
  }

  /// For sums that were read from a file.
  void undoScaling();
  /// Adds the sums of other events. Throws `Error` unless the two are of the same kind.
  void add(const Bins& more);

  /// Histograms are added in the order of this, so that rounding does not depend on how they are
  /// listed.
  std::int64_t firstShard() const {
    return coverage && !coverage->shards.empty() ? coverage->shards.begin()->index : 0;
  }
  /// The coverage, or for lack of one what the scaling tells.
  Coverage covered() const;
  /// Takes the totals from the coverage of a finished result. Unless shards are missing, it throws
  /// `Error` if they cannot normalise it.
  void finishAs(const Coverage& whole);

  /// The coverage and the end groups, as one line without commas or quotes.
  std::string record() const;
  /// Throws `Error` if it is damaged.
  void readRecord(std::string_view text);
};

}  // namespace convoy::histogram
