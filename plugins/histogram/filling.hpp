/// Counts the rows of one batch into bins, on the host or on the device.
#pragma once

#include <algorithm>
#include <array>
#include <numeric>

#include <convoy/event_batch.hpp>

#include "histogram/binning.hpp"
#include "histogram/exact_sum.hpp"

namespace convoy::histogram {

/// The words in which a batch is counted. Each bin has its number of entries, the digits of its sum
/// of weights, and those of its sum of their squares. The last word counts the NaNs. If all events
/// have the same weight there are no digits, since the entries give both sums.
struct CountLayout {
  int bins = 0;
  Places weights{}, squares{};

  CONVOY_KERNEL int wordsInBin() const { return 1 + weights.count + squares.count; }
  CONVOY_KERNEL int words() const { return bins * wordsInBin() + 1; }

  // In these two, `add(word, amount)` is to add to that word.

  /// Returns the first word of the bin.
  template <class Add>
  CONVOY_KERNEL int countEntry(Binning::Found found, const Add& add) const {
    const int start = found.bin * wordsInBin();
    add(start, 1);
    if (found.isNan) add(words() - 1, 1);
    return start;
  }
  template <class Add>
  CONVOY_KERNEL void countWeight(int start, const Digits& weight, const Digits& square,
                                 const Add& add) const {
    weight.forEach(
        [&](int place, std::int64_t digit) { add(start + 1 + place - weights.first, digit); });
    square.forEach([&](int place, std::int64_t digit) {
      add(start + 1 + weights.count + place - squares.first, digit);
    });
  }
};

/// `offsets` and `weights` are null if all events have the same weight.
CONVOY_KERNEL void countRow(int row, const Binning& binning, const std::int64_t* offsets,
                            int events, const double* weights, CountLayout layout,
                            std::int64_t* words) {
  const auto add = [&](int word, std::int64_t amount) { atomicAdd(words[word], amount); };
  const int start = layout.countEntry(binning.find(row), add);
  if (weights == nullptr) return;
  const double weight = weights[eventOfRow(row, offsets, events)];
  layout.countWeight(start, Digits(weight), Digits(weight * weight), add);
}

/// For one dimension and one weight, as most histograms have. The guesses of a strip of rows are
/// made in a loop of their own, which can be vectorised.
template <class T, class Add>
void countInStrips(std::span<const T> values, const Binning& binning, const Add& add) {
  const CountLayout layout{binning.bins()};
  std::array<int, 256> guesses{};
  while (!values.empty()) {
    const std::span strip = values.first(std::min(values.size(), guesses.size()));
    std::ranges::transform(strip, guesses.begin(),
                           [&](T value) { return binning.x.guessBin(static_cast<double>(value)); });
    for (std::size_t row = 0; row < strip.size(); ++row) {
      const auto value = static_cast<double>(strip[row]);
      if (binning.x.isInBin(value, guesses[row])) [[likely]] {
        layout.countEntry({guesses[row], false}, add);
      } else {
        layout.countEntry(binning.findAcross(value), add);
      }
    }
    values = values.subspan(strip.size());
  }
}

/// What one batch adds to one series of a histogram: its counts, or its rows themselves if there
/// are fewer of those than bins, so that a batch never costs more than its rows.
class BatchCounts {
 public:
  // One of these two comes first. They divide the rows into groups of one weight.

  void weighByEvent(const EventBatch& batch, Offsets rowsOfEvents) {
    byRow_ = false;
    const std::span given = batch.weights();
    if (std::ranges::adjacent_find(given, std::not_equal_to()) == given.end()) {
      weights = {given.empty() ? 1 : given[0]};
      offsets = ownOffsets_ = {0, rowsOfEvents.back()};
    } else {
      weights.assign(given.begin(), given.end());
      offsets = rowsOfEvents;
    }
  }
  void weighByRow(const EventBatch& batch, Offsets rowsOfEvents, const double* values,
                  bool timesEventWeight) {
    byRow_ = true;
    weights.assign(values, values + rowsOfEvents.back());
    for (int event = 0; timesEventWeight && event < batch.size(); ++event) {
      for (std::int64_t row = rowsOfEvents[event]; row < rowsOfEvents[event + 1]; ++row)
        weights[row] *= batch[event].weight();
    }
    ownOffsets_.resize(weights.size() + 1);
    std::iota(ownOffsets_.begin(), ownOffsets_.end(), 0);
    offsets = ownOffsets_;
  }

  double weightOf(int event, std::int64_t row) const {
    return weights[byRow_ ? row : weights.size() > 1 ? event : 0];
  }

  /// The columns of the table are x and y. `edges` has no values yet.
  [[gnu::flatten]] void count(const AnyTable::ConstView& table, const Binning& edges) {
    const bool worthCounting = begin(edges);
    binning.x.values = table.data(0);
    if (binning.y.edges > 0) binning.y.values = table.data(1);
    if (!worthCounting) return;
    ownWords_.assign(layout.words(), 0);
    const auto add = [words = ownWords_.data()](int word, std::int64_t amount) {
      words[word] += amount;
    };
    // These are copies, which no store to the words can change.
    const Binning columns = binning;
    const CountLayout places = layout;
    if (sameWeights && columns.y.edges == 0) {
      visit(columns.x.type, [&]<class T>(T) {
        countInStrips(std::span(static_cast<const T*>(columns.x.values), offsets.back()), columns,
                      add);
      });
    } else if (sameWeights) {
      for (std::int64_t row = 0, rows = offsets.back(); row < rows; ++row)
        places.countEntry(columns.find(row), add);
    } else {
      for (std::size_t group = 0; group < weights.size(); ++group) {
        const Digits weight(weights[group]), square(weights[group] * weights[group]);
        for (std::int64_t row = offsets[group]; row < offsets[group + 1]; ++row)
          places.countWeight(places.countEntry(columns.find(row), add), weight, square, add);
      }
    }
    words = ownWords_;
  }

  void count(const DeviceAnyTable& table, const Binning& edges, BatchContext& gpu) {
    const bool worthCounting = begin(edges);
    Binning onDevice = binning;
    const auto locate = [&](int index, BinnedColumn& here, BinnedColumn& there) {
      table.visit(index, [&](const auto& values) {
        there.values = values.raw();
        if (!worthCounting) here.values = gpu.download(values).data();
      });
      if (worthCounting) there.bounds = gpu.upload(std::span(here.bounds, here.edges + 2)).raw();
    };
    locate(0, binning.x, onDevice.x);
    if (binning.y.edges > 0) locate(1, binning.y, onDevice.y);
    if (!worthCounting) return;
    const auto counts = gpu.zeros<std::int64_t>(layout.words());
    const auto uploadIfNeeded = [&](const auto& byEvent) {
      return sameWeights ? decltype(gpu.upload(byEvent))(nullptr, 0) : gpu.upload(byEvent);
    };
    gpu.forEach<countRow>(table.size(), onDevice, uploadIfNeeded(offsets),
                          static_cast<int>(weights.size()), uploadIfNeeded(weights), layout,
                          counts);
    words = gpu.download(counts);
  }

  CountLayout layout;
  std::span<const std::int64_t> words;  ///< Empty if `binning` has the rows instead.
  Binning binning;
  Offsets offsets;
  std::vector<double> weights;  ///< One for each group of rows that `offsets` gives.
  bool sameWeights = true;

 private:
  /// Returns whether the rows are worth counting.
  bool begin(const Binning& edges) {
    binning = edges;
    words = {};
    layout = {binning.bins()};
    sameWeights = std::ranges::adjacent_find(weights, std::not_equal_to()) == weights.end();
    for (const double weight : std::span(weights).first(sameWeights ? 0 : weights.size())) {
      layout.weights.include(weight);
      layout.squares.include(weight * weight);
    }
    return offsets.back() >= layout.bins;
  }

  std::vector<std::int64_t> ownWords_, ownOffsets_;
  bool byRow_ = false;
};

}  // namespace convoy::histogram
