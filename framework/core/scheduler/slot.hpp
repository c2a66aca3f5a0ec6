#pragma once

#include "scheduler/device_balancer.hpp"
#include "scheduler/source_reader.hpp"
#include "steps/traversal.hpp"

namespace convoy::detail {

/// A place for one batch in flight. It is used for one batch after another, and keeps its buffers.
struct Slot {
  enum class State : std::uint8_t {
    Claiming,       ///< The source is noting which events the slot is to have.
    Running,        ///< The traversal is taking them through the plan.
    Finished,       ///< It waits for the batches before it to reach the sinks.
    Committing,     ///< It is in the queues of the sinks.
    AwaitingRerun,  ///< Some of its events have to be run again, for lack of memory.
  };

  Slot(JobState& job, int index, const std::function<void(Slot&)>& finished)
      : batch(job, index), traversal(batch, [this, finished] { finished(*this); }) {}

  /// The events that have been claimed, and that no sink has had.
  int eventsLeft() const { return input.count - committed; }

  Batch batch;
  Traversal traversal;
  State state = State::Claiming;
  SourceReader::Result input;
  int committed = 0;  ///< Of the input's events.
  /// The most of them to run as one batch. It is less than their number only in a rerun.
  int limit = 0;
  bool alone = false;  ///< It is being run again, with no other batch holding memory.
  DeviceBalancer::Assignment assignment;
  std::atomic<int> sinksLeft = 0;
};

}  // namespace convoy::detail
