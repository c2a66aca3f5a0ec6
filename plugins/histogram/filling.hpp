/// Counts the rows of one batch into bins, on the host or on the device.
#pragma once

#include <algorithm>
#include <cmath>

#include <convoy/event_batch.hpp>

#include "histogram/exact_sum.hpp"

namespace convoy::histogram {

/// Bin 0 is the underflow and bin `edges` the overflow, which also takes what is not a number.
CONVOY_KERNEL int binOf(double value, const double* edge, int edges) {
  if (!(value < edge[edges - 1])) return edges;
  if (value < edge[0]) return 0;
  // Arithmetic finds the bin or its neighbour, and the edges themselves decide.
  const double share = (value - edge[0]) / (edge[edges - 1] - edge[0]);
  int bin = 1 + static_cast<int>(share * (edges - 2));
  while (value < edge[bin - 1]) --bin;
  while (value >= edge[bin]) ++bin;
  return bin;
}

/// The words in which a batch is counted. Each bin has its number of entries, the digits of its sum
/// of weights, and those of its sum of their squares. The last word counts the NaNs. If all events
/// have the same weight there are no digits, since the entries give both sums.
struct CountLayout {
  int edges = 0;
  Places weights{}, squares{};

  CONVOY_KERNEL int wordsInBin() const { return 1 + weights.count + squares.count; }
  CONVOY_KERNEL int words() const { return (edges + 1) * wordsInBin() + 1; }

  // In these two, `add(word, amount)` is to add to that word.

  /// Returns the first word of the value's bin.
  template <class Add>
  CONVOY_KERNEL int countEntry(double value, const double* edge, const Add& add) const {
    const int start = binOf(value, edge, edges) * wordsInBin();
    add(start, 1);
    if (std::isnan(value)) add(words() - 1, 1);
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
template <class T>
CONVOY_KERNEL void countRow(int row, const T* values, const std::int64_t* offsets, int events,
                            const double* weights, const double* edge, CountLayout layout,
                            std::int64_t* words) {
  const auto add = [&](int word, std::int64_t amount) { atomicAdd(words[word], amount); };
  const int start = layout.countEntry(static_cast<double>(values[row]), edge, add);
  if (weights == nullptr) return;
  const double weight = weights[eventOfRow(row, offsets, events)];
  layout.countWeight(start, Digits(weight), Digits(weight * weight), add);
}

/// What one batch adds to a histogram: its counts, or its rows themselves if there are fewer of
/// those than bins, so that a batch never costs more than its rows.
class BatchCounts {
 public:
  void count(const EventBatch& batch, const Columns<AnyTable::ConstView>& table,
             const std::vector<double>& edges) {
    table.rows.visit(0, [&](const auto* values) {
      if (!begin(batch, table.offsets, edges)) {
        rows = values;
        return;
      }
      ownWords_.assign(layout.words(), 0);
      const auto add = [&](int word, std::int64_t amount) { ownWords_[word] += amount; };
      const auto countEntry = [&](std::int64_t row) {
        return layout.countEntry(static_cast<double>(values[row]), edges.data(), add);
      };
      if (sameWeights) {
        for (std::int64_t row = 0; row < offsets.back(); ++row) countEntry(row);
      } else {
        for (std::size_t event = 0; event < weights.size(); ++event) {
          const Digits weight(weights[event]), square(weights[event] * weights[event]);
          for (std::int64_t row = offsets[event]; row < offsets[event + 1]; ++row)
            layout.countWeight(countEntry(row), weight, square, add);
        }
      }
      words = ownWords_;
    });
  }

  void count(const EventBatch& batch, const Columns<DeviceAnyTable>& table,
             const std::vector<double>& edges, BatchContext& gpu) {
    table.rows.visit(0, [&]<class T>(const DeviceArray<const T>& values) {
      if (!begin(batch, table.offsets, edges)) {
        rows = gpu.download(values).data();
        return;
      }
      const auto onDevice = gpu.zeros<std::int64_t>(layout.words());
      const auto uploadIfNeeded = [&](const auto& byEvent) {
        return sameWeights ? decltype(gpu.upload(byEvent))(nullptr, 0) : gpu.upload(byEvent);
      };
      gpu.forEach<countRow<T>>(values.size(), values, uploadIfNeeded(offsets), batch.size(),
                               uploadIfNeeded(weights), gpu.upload(edges), layout, onDevice);
      words = gpu.download(onDevice);
    });
  }

  CountLayout layout;
  std::span<const std::int64_t> words;  ///< Empty if the rows are given instead.
  const void* rows = nullptr;
  Offsets offsets;
  std::vector<double> weights;  ///< By event.
  bool sameWeights = true;

 private:
  /// Returns whether the rows are worth counting.
  bool begin(const EventBatch& batch, Offsets rowsOfEvents, const std::vector<double>& edges) {
    offsets = rowsOfEvents;
    words = {};
    layout = {static_cast<int>(edges.size())};
    weights.resize(batch.size());
    for (int event = 0; event < batch.size(); ++event) weights[event] = batch[event].weight();
    sameWeights = std::ranges::adjacent_find(weights, std::not_equal_to()) == weights.end();
    for (const double weight : std::span(weights).first(sameWeights ? 0 : weights.size())) {
      layout.weights.include(weight);
      layout.squares.include(weight * weight);
    }
    return offsets.back() > layout.edges;
  }

  std::vector<std::int64_t> ownWords_;
};

}  // namespace convoy::histogram
