#pragma once

#include "histogram/bins.hpp"
#include "histogram/filling.hpp"

namespace convoy::histogram {

/// One series of a histogram while it is filled. It does not depend on how its events were divided
/// into batches.
class Totals {
 public:
  explicit Totals(int bins) : entries_(bins), sums_(bins), squares_(bins) {}

  void add(const BatchCounts& batch) {
    if (batch.words.empty()) {
      for (std::size_t group = 0; group < batch.weights.size(); ++group) {
        for (std::int64_t row = batch.offsets[group]; row < batch.offsets[group + 1]; ++row)
          addRow(batch.binning.find(row), batch.weights[group]);
      }
    } else {
      addCounts(batch);
    }
  }

  void addToSquares(int bin, double amount) { squares_.addTimes(bin, Digits(amount), 1); }

  std::int64_t notNumbers() const { return notNumbers_; }
  const std::vector<std::int64_t>& entries() const { return entries_; }
  std::vector<Sum> sums() const {
    std::vector<Sum> all(size());
    for (int bin = 0; bin < size(); ++bin) all[bin] = {sums_.value(bin), squares_.value(bin)};
    return all;
  }

 private:
  int size() const { return static_cast<int>(entries_.size()); }

  void addRow(Binning::Found found, double weight) {
    ++entries_[found.bin];
    sums_.addTimes(found.bin, Digits(weight), 1);
    squares_.addTimes(found.bin, Digits(weight * weight), 1);
    notNumbers_ += found.isNan ? 1 : 0;
  }

  void addCounts(const BatchCounts& batch) {
    const CountLayout& layout = batch.layout;
    const std::int64_t* word = batch.words.data();
    const Digits weight(batch.weights[0]), square(batch.weights[0] * batch.weights[0]);
    for (int bin = 0; bin < size(); ++bin) {
      const std::int64_t entries = *word++;
      if (entries == 0) {
        word += layout.wordsInBin() - 1;
        continue;
      }
      entries_[bin] += entries;
      if (batch.sameWeights) {
        sums_.addTimes(bin, weight, entries);
        squares_.addTimes(bin, square, entries);
      }
      for (int i = 0; i < layout.weights.count; ++i)
        sums_.add(bin, layout.weights.first + i, *word++);
      for (int i = 0; i < layout.squares.count; ++i)
        squares_.add(bin, layout.squares.first + i, *word++);
    }
    notNumbers_ += *word;
  }

  std::vector<std::int64_t> entries_;
  ExactSums sums_, squares_;
  std::int64_t notNumbers_ = 0;
};

}  // namespace convoy::histogram
