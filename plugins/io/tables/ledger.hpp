#pragma once

#include "io/tables/weight_choice.hpp"

namespace convoy::io {

/// Checks that the files of a source belong together, and then keeps account of what the events
/// that are read of them stand for.
class Ledger {
 public:
  struct Entry {
    FileRecord record;
    WeightChoice weights;
    std::optional<SampleTotals> generatorTotals;
    bool isVerified = false;  ///< Its weights have been compared with its totals.
  };

  /// To be called for each file, in order.
  void add(const File& file, FileRecord record, const Catalog& catalog,
           const std::optional<std::string>& weightColumn);
  /// To be called once all are added. `sumW` is the key of that name. Fills in what the files show
  /// together. Throws `Error` if they do not belong together.
  void settle(std::optional<double> sumW, InputFacts& facts);

  const std::vector<Entry>& entries() const { return entries_; }
  /// Those of all files.
  const WeightChoice& weights() const { return entries_[leader_].weights; }

  /// Notes that the events from `first` up to `end` of a file were read.
  void count(std::size_t index, const File& file, std::int64_t first, std::int64_t end);
  void forgetCounted();
  /// That of the events which were counted, and whose totals are `read`. They are then forgotten.
  Coverage cover(const SampleTotals& read);

 private:
  void chooseWeights();
  void chooseTotals(std::optional<double> sumW);

  std::vector<Entry> entries_;
  std::size_t leader_ = 0;
  bool areAllSkims_ = true;
  Joining joining_ = Joining::Pieces;
  std::uint64_t job_ = 0;
  // These two are of all files together.
  std::set<Coverage::Shard> incompleteShards_;
  Coverage::Cuts cuts_;

  SampleOfFiles sample_;
  std::vector<NamedCoverage> counted_;
};

}  // namespace convoy::io
