/// How a file carries the totals of the sample that its events were taken from.
#pragma once

#include <convoy/sample_totals.hpp>

#include "hdf5/library.hpp"

namespace convoy::hdf5 {

struct StoredSample {
  SampleTotals kept;   ///< Of the file's own events.
  SampleTotals whole;  ///< Of those before any cut.
};

/// `whole` is not set if the sample is unknown. The caller holds the `Lock`.
void writeSample(hid_t file, const SampleTotals& kept, const std::optional<SampleTotals>& whole);
/// Not set if the sample is unknown. All is zero for a file that stands for itself. The caller
/// holds the `Lock`.
std::optional<StoredSample> readSample(hid_t file);

/// Works out the sample that some events of some files stand for.
class SampleOfFiles {
 public:
  /// Adds the events from `first` up to `end` of a file that has `size`. They stand for their share
  /// of those that a skim has left out.
  void add(const std::optional<StoredSample>& file, std::int64_t first, std::int64_t end,
           std::int64_t size);
  /// `read` are the totals of all the events that were added.
  std::optional<SampleTotals> totals(const SampleTotals& read) const;

 private:
  StoredSample skims_;
  bool known_ = true;
};

}  // namespace convoy::hdf5
