#pragma once

#include "scheduler/batch_sizer.hpp"
#include "scheduler/slot.hpp"

namespace convoy::detail {

/// Runs batches again that have run out of memory. Nothing is lost, because such a batch has
/// reached no sink, and its slot still has what the source has claimed.
///
/// No more input is claimed meanwhile. Older batches commit, newer ones are discarded, and the
/// conditions leave the devices. Each slot then runs alone, the oldest first, and in halves as
/// often as that fails. Only an event that does not fit on its own is an error. Not thread-safe.
class Rerunner {
 public:
  Rerunner(JobState& job, BatchSizer& sizer) : job_(job), sizer_(sizer) {}

  /// Takes a slot whose traversal has ended. Returns true if it has to be run again.
  bool takeIfOutOfMemory(Slot& slot);
  /// Returns the slot that is to run again now, if any. `inFlight` has the oldest first.
  Slot* next(const std::deque<Slot*>& inFlight);
  /// Takes a slot that has committed some of its events, and has more.
  static void goOn(Slot& slot);
  bool active() const { return active_; }

 private:
  void abandon(Slot& slot) const;

  JobState& job_;
  BatchSizer& sizer_;
  bool active_ = false;
};

}  // namespace convoy::detail
