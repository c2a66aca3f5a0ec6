#pragma once

#include "histogram/bins.hpp"
#include "histogram/filling.hpp"

namespace convoy::histogram {

/// A histogram while it is filled. It does not depend on how its events were divided into batches.
class Totals {
 public:
  /// Values are compared with `thresholds`, and the bins are labelled with `edges`.
  Totals(std::vector<double> edges, std::vector<double> thresholds)
      : edges_(std::move(edges)),
        thresholds_(std::move(thresholds)),
        entries_(edges_.size() + 1),
        sums_(size()),
        squares_(size()) {}

  std::int64_t notNumbers() const { return notNumbers_; }

  /// `type` is that of the batch's rows.
  void add(const BatchCounts& batch, ColumnType type) {
    if (!batch.words.empty()) {
      addCounts(batch);
      return;
    }
    visit(type, [&]<class T>(T) {
      for (std::size_t event = 0; event < batch.weights.size(); ++event) {
        for (std::int64_t row = batch.offsets[event]; row < batch.offsets[event + 1]; ++row)
          addRow(static_cast<double>(static_cast<const T*>(batch.rows)[row]), batch.weights[event]);
      }
    });
  }

  Bins bins() const {
    Bins bins;
    for (int bin = 0; bin < size(); ++bin) {
      bins.push_back({bin > 0 ? edges_[bin - 1] : -HUGE_VAL,
                      bin < size() - 1 ? edges_[bin] : HUGE_VAL, sums_.value(bin),
                      squares_.value(bin), entries_[bin]});
    }
    return bins;
  }

 private:
  int size() const { return static_cast<int>(entries_.size()); }

  void addRow(double value, double weight) {
    const int bin = binOf(value, thresholds_.data(), size() - 1);
    ++entries_[bin];
    sums_.addTimes(bin, weight, 1);
    squares_.addTimes(bin, weight * weight, 1);
    notNumbers_ += std::isnan(value) ? 1 : 0;
  }

  void addCounts(const BatchCounts& batch) {
    const CountLayout& layout = batch.layout;
    const std::int64_t* word = batch.words.data();
    for (int bin = 0; bin < size(); ++bin) {
      const std::int64_t entries = *word++;
      entries_[bin] += entries;
      if (batch.sameWeights) {
        sums_.addTimes(bin, batch.weights[0], entries);
        squares_.addTimes(bin, batch.weights[0] * batch.weights[0], entries);
      }
      for (int i = 0; i < layout.weights.count; ++i)
        sums_.add(bin, layout.weights.first + i, *word++);
      for (int i = 0; i < layout.squares.count; ++i)
        squares_.add(bin, layout.squares.first + i, *word++);
    }
    notNumbers_ += *word;
  }

  std::vector<double> edges_, thresholds_;
  std::vector<std::int64_t> entries_;  ///< From the underflow to the overflow.
  ExactSums sums_, squares_;
  std::int64_t notNumbers_ = 0;
};

}  // namespace convoy::histogram
