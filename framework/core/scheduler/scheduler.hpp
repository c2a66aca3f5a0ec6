#pragma once

#include "scheduler/rerunner.hpp"
#include "scheduler/sink_queues.hpp"

namespace convoy::detail {

/// Runs one range of the input. It lets the source claim events for a free slot, starts that batch
/// on a device, and hands finished batches to the sinks in input order. `Slot::State` lists what
/// happens to it.
class Scheduler {
 public:
  struct Result {
    std::optional<Incident> failure;
    bool cancelled = false;     ///< The run has ended before its input.
    double waitedForInput = 0;  ///< Seconds.
  };

  /// The run fails with the first failed event beyond `mostSkipped`. It claims no more once
  /// `cancelled` is set.
  Scheduler(JobState& job, BatchSizer& sizer, const InputRange& range, std::int64_t mostSkipped,
            const std::atomic<bool>& cancelled);

  /// Returns once all work has drained. The calling thread only watches.
  Result run();

 private:
  using Lock = std::unique_lock<std::mutex>;

  // The life of a slot, in order. Workers call these. Only `start` is called with the lock, and it
  // lets go of it.
  void claim(Slot& slot);
  void start(Slot& slot, Lock& lock);
  void finished(Slot& slot);
  void commit(Slot& slot, int sink);
  void retire(Slot& slot);

  // These need the lock.
  /// Moves every slot on that can move, and lets go of the lock. With `mayCommit`, the calling
  /// worker then serves a sink's queue.
  void dispatch(Lock& lock, bool mayCommit);
  void admit();
  void noteClaim(const SourceReader::Result& input);
  /// Counts the batch's failed events against those that the job may skip, and fails the job at the
  /// first too many. Returns false if the batch may not go to the sinks yet, or ever.
  bool chargeFailures(Slot& slot);
  void free(Slot& slot);
  void fail(Slot& slot, const Failure& failure);
  bool claimsNoMore() const { return source_ == Next::End || failure_ || cancelled_; }

  JobState& job_;
  const std::atomic<bool>& cancelled_;
  SourceReader reader_;
  SinkQueues sinkQueues_;

  std::mutex mutex_;
  std::condition_variable changed_;
  BatchSizer& sizer_;
  DeviceBalancer balancer_;
  Rerunner rerunner_;
  std::deque<Slot> slots_;
  std::vector<Slot*> free_;
  std::deque<Slot*> inFlight_;  ///< The oldest first.
  bool claiming_ = false;
  Next source_ = Next::Event;  ///< What the source said last.
  bool sourceHasPaused_ = false;
  std::int64_t skipsLeft_;
  std::int64_t committed_ = 0;
  std::optional<double> share_;
  std::optional<Incident> failure_;
  std::optional<Incident> inputFailure_;  ///< It counts once the events before it have run.
};

}  // namespace convoy::detail
