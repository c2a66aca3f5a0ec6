#pragma once

#include <convoy/sample_totals.hpp>

namespace convoy::io {

/// What a file says of its sample. All is zero for a file that stands for itself.
struct StoredSample {
  /// Of the file's own events. Not set if another program has given the totals.
  std::optional<SampleTotals> kept = SampleTotals();
  SampleTotals whole{};  ///< Of those before any cut.

  /// Whether a file of that many events stands for more than them.
  bool isSkim(std::int64_t events) const;
  /// Whether the weights that were `read` of all the file's events are those that it was written
  /// with.
  bool agreesWith(const SampleTotals& read) const;
};

/// Of the events from `first` up to `end`, among those of a file that has `size`.
double shareOf(std::int64_t first, std::int64_t end, std::int64_t size);

/// Works out the totals of the sample that some events of some files stand for.
class SampleOfFiles {
 public:
  /// Adds the events from `first` up to `end` of a file that has `size`. They stand for their share
  /// of those that a skim has left out.
  void add(const std::optional<StoredSample>& file, std::int64_t first, std::int64_t end,
           std::int64_t size);

  /// Not if a file does not know its totals. Nor if some have them from another program, and others
  /// have none, since the weights of each kind are then not known apart.
  bool isKnown() const { return known_ && !(hasForeignSkims_ && hasOthers_); }
  /// `read` are the totals of all the events that were added. The sample is unknown if they show
  /// that a skim has other weights than it was written with.
  std::optional<SampleTotals> totals(const SampleTotals& read) const;

 private:
  SampleTotals kept_, whole_;  ///< Of the skims.
  SampleTotals expected_;      ///< What the skims that were added whole say of their own events.
  bool known_ = true, hasForeignSkims_ = false, hasOthers_ = false;
};

}  // namespace convoy::io
