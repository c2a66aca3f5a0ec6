#pragma once

#include <convoy/sample_totals.hpp>

namespace convoy::io {

/// What a file says of its sample. All is zero for a file that stands for itself.
struct StoredSample {
  SampleTotals kept;   ///< Of the file's own events.
  SampleTotals whole;  ///< Of those before any cut.
};

/// Works out the sample that some events of some files stand for.
class SampleOfFiles {
 public:
  /// Adds the events from `first` up to `end` of a file that has `size`. They stand for their share
  /// of those that a skim has left out.
  void add(const std::optional<StoredSample>& file, std::int64_t first, std::int64_t end,
           std::int64_t size);
  /// `read` are the totals of all the events that were added. The sample is unknown if they show
  /// that a skim has other weights than it was written with.
  std::optional<SampleTotals> totals(const SampleTotals& read) const;

 private:
  StoredSample skims_;
  SampleTotals expected_;  ///< What the skims that were added whole say of their own events.
  bool known_ = true;
};

}  // namespace convoy::io
