/// The one way in which statistics, the trace, the watchdog and profilers watch the core.
#pragma once

#include <convoy/detail/device.hpp>
#include <convoy/detail/event_loop.hpp>

#include "base/workers.hpp"
#include "batch/failure_log.hpp"

namespace convoy::detail {

class Batch;

/// An uninterrupted part of one node's work on one batch.
struct Activity {
  enum class Kind : std::uint8_t {
    Claim,    ///< The source's serial stage. The batch has no events yet.
    Run,      ///< Host code, which runs beside that of other batches.
    Commit,   ///< A sink's serial stage.
    Enqueue,  ///< One call on a stream, within the `Run` of this node or a later one.
    // No thread is held by these, so they may end on another one than they began on.
    WaitForDevice,
    WaitForReply,
  };

  Kind kind;
  int node;
  const Batch* batch;

  bool isWait() const { return kind == Kind::WaitForDevice || kind == Kind::WaitForReply; }
};

/// Positions in the input, both included.
struct Positions {
  std::int64_t first, last;
};

/// A failure, with what is needed to tell of it once its batch is gone.
struct Incident {
  Failure::Kind kind;
  int node;
  Positions events;
  std::optional<EventHeader> header;  ///< Set if the one event to blame is known.
  std::string cause;
};

struct Status {
  std::int64_t committed;       ///< Events.
  std::optional<double> share;  ///< Of the input.
  std::optional<Incident> failure;
  std::span<const Heartbeat> heartbeats;
};

/// Any worker may call any function, and only `streamReached` may throw. Calls for one node of one
/// batch never overlap, so what an observer keeps by `Batch::slot` and by node needs no lock.
class Observer {
 public:
  virtual ~Observer() = default;

  virtual void batchBegan(const Batch& /*batch*/) {}
  virtual void began(const Activity& /*activity*/) {}
  /// `seconds` includes what other workers have done for the activity.
  virtual void ended(const Activity& /*activity*/, double /*seconds*/) {}
  /// Called before and after a node's calls are enqueued, so that they can be timed on the device.
  virtual void streamReached(const Batch& /*batch*/, int /*node*/, Stream& /*stream*/) {}
  /// The batch is given up for lack of memory, and its events will be run again.
  virtual void batchAbandoned(const Batch& /*batch*/) {}

  // Each of these two is called in input order, and never twice at once.
  virtual void eventSkipped(const Incident& /*incident*/) {}
  virtual void batchCommitted(const Batch& /*batch*/) {}

  /// Called every 50 ms or sooner, on the thread that runs the job.
  virtual void tick(const Status& /*status*/) {}
};

struct Observers : std::vector<Observer*> {
  template <class Function, class... Arguments>
  void notify(Function function, Arguments&&... arguments) const {
    for (Observer* observer : *this) (observer->*function)(arguments...);
  }
};

/// Tells the observers of an activity that lasts as long as this object.
class ObservedActivity {
 public:
  ObservedActivity(const Observers& observers, const Activity& activity)
      : observers_(observers), activity_(activity) {
    observers_.notify(&Observer::began, activity_);
  }
  ObservedActivity(const ObservedActivity&) = delete;
  ObservedActivity& operator=(const ObservedActivity&) = delete;
  ~ObservedActivity() { observers_.notify(&Observer::ended, activity_, seconds()); }

  double seconds() const { return clock() - start_; }

 private:
  double clock() const { return activity_.isWait() ? now() : workClock(); }

  const Observers& observers_;
  const Activity activity_;
  const double start_ = clock();
};

}  // namespace convoy::detail
