#pragma once

#include <atomic>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

namespace convoy::detail {

struct Failure {
  /// In rising order of gravity.
  enum class Kind : std::uint8_t {
    Event,  ///< Only this event is lost.
    Input,  ///< The source cannot read on.
    Job,
    /// The batch can be run again. That outweighs an error of the job, which may be a consequence,
    /// and otherwise will recur.
    OutOfMemory,
    Device,  ///< The node and the event are only where it was noticed.
  };
  static constexpr int unknownEvent = -1;

  Kind kind;
  int node;
  int event;  ///< Its index in the batch.
  std::string cause;
};

/// What has gone wrong in one batch. Any thread may record a failure.
class FailureLog {
 public:
  void clear();
  void record(Failure failure);
  /// Records the exception that is being handled. Unless it is `skippable`, it halts the batch.
  void recordException(int node, int event, bool skippable);

  /// The gravest failure that is not of one event alone. Any such failure halts the batch.
  std::optional<Failure> batchError() const;
  bool hasBatchError() const { return halted_.load(std::memory_order_relaxed); }

  /// Not to be used while a step is running. Once the batch has settled, this has one failure for
  /// each event that has failed, in the order of the events.
  std::vector<Failure> failedEvents;

 private:
  mutable std::mutex mutex_;
  std::optional<Failure> batchError_;
  std::atomic<bool> halted_ = false;
};

}  // namespace convoy::detail
