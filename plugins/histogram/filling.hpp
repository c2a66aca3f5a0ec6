/// Counts the rows of one batch into bins, on the host or on the device.
#pragma once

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
/// of weights, and those of its sum of their squares. The last word counts the NaNs.
struct CountLayout {
  int edges = 0;
  Places weights{}, squares{};

  CONVOY_KERNEL int wordsInBin() const { return 1 + weights.count + squares.count; }
  CONVOY_KERNEL int words() const { return (edges + 1) * wordsInBin() + 1; }

  /// `add(word, amount)` is to add to that word.
  template <class Add>
  CONVOY_KERNEL void count(double value, const Digits& weight, const Digits& square,
                           const double* edge, const Add& add) const {
    const int start = binOf(value, edge, edges) * wordsInBin();
    add(start, 1);
    weight.forEach(
        [&](int place, std::int64_t digit) { add(start + 1 + place - weights.first, digit); });
    square.forEach([&](int place, std::int64_t digit) {
      add(start + 1 + weights.count + place - squares.first, digit);
    });
    if (std::isnan(value)) add(words() - 1, 1);
  }
};

template <class T>
CONVOY_KERNEL void countRow(int row, const T* values, const std::int64_t* offsets, int events,
                            const double* weights, const double* edge, CountLayout layout,
                            std::int64_t* words) {
  int event = 0;
  for (int end = events; end - event > 1;) {
    const int middle = (event + end) / 2;
    (offsets[middle] <= row ? event : end) = middle;
  }
  const double weight = weights[event];
  layout.count(static_cast<double>(values[row]), Digits(weight), Digits(weight * weight), edge,
               [&](int word, std::int64_t amount) { atomicAdd(words[word], amount); });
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
      for (std::size_t event = 0; event < weights.size(); ++event) {
        const Digits weight(weights[event]), square(weights[event] * weights[event]);
        for (std::int64_t row = offsets[event]; row < offsets[event + 1]; ++row) {
          layout.count(static_cast<double>(values[row]), weight, square, edges.data(),
                       [&](int word, std::int64_t amount) { ownWords_[word] += amount; });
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
      gpu.forEach<countRow<T>>(values.size(), values, gpu.upload(offsets), batch.size(),
                               gpu.upload(weights), gpu.upload(edges), layout, onDevice);
      words = gpu.download(onDevice);
    });
  }

  CountLayout layout;
  std::span<const std::int64_t> words;  ///< Empty if the rows are given instead.
  const void* rows = nullptr;
  Offsets offsets;
  std::vector<double> weights;  ///< By event.

 private:
  /// Returns whether the rows are worth counting.
  bool begin(const EventBatch& batch, Offsets rowsOfEvents, const std::vector<double>& edges) {
    offsets = rowsOfEvents;
    words = {};
    layout = {static_cast<int>(edges.size())};
    weights.resize(batch.size());
    for (int event = 0; event < batch.size(); ++event) {
      const double weight = weights[event] = batch[event].weight();
      if (event > 0 && weight == weights[event - 1]) continue;
      layout.weights.include(weight);
      layout.squares.include(weight * weight);
    }
    return offsets.back() > layout.edges;
  }

  std::vector<std::int64_t> ownWords_;
};

}  // namespace convoy::histogram
