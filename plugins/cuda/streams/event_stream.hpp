#pragma once

#include "cuda/streams/real_streams.hpp"
#include "cuda/streams/runtime_locals.hpp"

namespace convoy::cuda {

/// Thrown through the code of an event that has failed, from one of its CUDA calls.
struct Unwinding {};

/// Counts the calls that threads which run no event have enqueued on real streams. An event may
/// have asked such a thread for them.
inline std::atomic<std::uint64_t>& outsideCalls() {
  static constinit std::atomic<std::uint64_t> calls = 0;
  return calls;
}

/// The stream of one event that is running or suspended. All streams that the event uses stand for
/// this one. Its calls are recorded to be merged, until it does something that rules that out. From
/// then on it is *immediate*: its calls are enqueued as they are made, and it is never suspended.
class EventStream {
 public:
  /// Access to the `BatchStream` for this event. Its code must not run meanwhile.
  class Turn {
   public:
    /// A turn that `records` gives the event something to wait for.
    explicit Turn(EventStream& event, bool records = true);
    Turn(const Turn&) = delete;
    Turn& operator=(const Turn&) = delete;
    ~Turn() { step_.timeline.unlock(); }

    detail::BatchStream* operator->() const { return &step_.batch; }

   private:
    StepState& step_;
  };

  /// The event whose own code is running on the calling thread, or null. The caller must not keep
  /// the reference over a wait, after which it may be on another thread.
  static EventStream*& running();

  explicit EventStream(StepState& step) : step(step) {}

  /// Sets or clears `running` for the thread that the event is on.
  void setRunning(bool runs) { *step.running = runs ? this : nullptr; }

  /// `index` is the event's place in the batch, and `number` its place among the module's events.
  void begin(int index, int number);
  /// The event's code begins, or goes on from a `co_await`. Its stack lies below `stackTop`.
  void enter(const void* stackTop);
  /// The event's code has come to a `co_await`. See `DeviceScope::atAwait`.
  bool pause(bool forReply);
  /// The event's code has returned or thrown. This throws for a CUDA error that it has left behind.
  void end();

  // Order

  cudaStream_t handle();
  /// Behind all calls so far.
  Place here() const { return {&step.timeline, epoch_, serial_}; }
  /// Puts the later calls behind that place, which may be another event's.
  void follow(const Place& place);
  /// Orders the event with the other events that have used the stream. To be called before and
  /// after each call on it.
  void join(cudaStream_t stream) {
    if (stream != handle_) joinOther(stream);
  }
  /// Returns once the device has run the calls so far. If it can, it suspends the event for that.
  void wait();
  /// The same for the calls of the batch up to that epoch.
  void waitFor(std::uint64_t epoch);
  /// The answer of a call that only waits. Destructors make such calls, and must not throw. So a
  /// doomed event is unwound here only if it would go on to read what its calls bring to the host.
  cudaError_t afterPureWait() {
    return std::exchange(awaitsData, false) && doomed_ ? refuse() : cudaSuccess;
  }
  /// For code that waits for another event or thread: lets the other events go on.
  void yield();
  bool mayYield(int releasedLocks) const { return whyNotSuspend(releasedLocks).first.empty(); }

  // Calls that are not merged

  bool isImmediate() const { return real_.has_value(); }
  bool hasUnseenCalls() const { return hasUnseenCalls_; }
  bool mayUseUnseenStreams() const {
    return hasUnseenCalls_ || hasTakenStream_ || outsideCalls() != outsideCallsBefore_;
  }
  /// Makes the event immediate. The summary names the call, unless `reason` is null.
  RealStreams& unmerge(std::string_view call = {}, const char* reason = nullptr);
  /// The real stream for a call of an immediate event, which is to follow at once.
  cudaStream_t realStreamFor(cudaStream_t stream);
  /// For `gpu.stream()`.
  cudaStream_t takeRealStream();
  /// Enqueues what Convoy's own calls have recorded for an immediate event.
  void submit();
  /// Blocks until no other event of the process may write to a variable of the device. That holds
  /// until this event's calls have run.
  void takeVariables(std::string_view call, const char* reason);
  void note(std::string_view call, const char* reason) { step.batch.noteUnmerged(call, reason); }

  // Failure

  /// Whether the event has failed, or its batch has been given up. Its data is then not to be used.
  bool isDoomed() const { return doomed_; }
  /// Fails the event with the exception that is being handled.
  void doom();
  /// Ends a doomed event where it stands, for code that cannot be unwound.
  [[noreturn]] void abandon();
  /// The answer of a doomed event to a call that would do work. It throws `Unwinding` if it can.
  cudaError_t refuse() const;

  // What the event's code does with its thread

  void locking();
  void locked(bool once);
  void unlocking(bool once);
  bool holdsLock() const { return locks_ > 0; }
  bool isOnStack(const void* memory) const;

  StepState& step;
  int stateSet = 0;
  int device = 0;  ///< What `cudaGetDevice` gives.
  cudaError_t lastError = cudaSuccess;
  /// Why an allocation has failed. It is told if the event then throws.
  std::exception_ptr shortage;
  bool mayFail = false;     ///< A kernel has been given the means to fail it.
  bool awaitsData = false;  ///< Its calls may have written to the host since it last waited.
  bool hasQueried = false;  ///< It has been told that its stream is not ready.
  bool usesRuntimeLocals = false;
  bool usesThread = false, usesState = false, hasRegisteredMemory = false;
  std::vector<cudaLaunchConfig_t> configurations;  ///< Of the `<<<>>>` that are being evaluated.
  std::vector<Heap::Piece> freed;  ///< In the stream's order, which its calls may not have reached.

  int index() const { return index_; }
  std::uint64_t serial() const { return serial_; }

 private:
  using Obstacle = std::pair<std::string_view, const char*>;

  bool sharesThread() const { return usesThread || step.libraries.haveUsedThreadLocals(); }
  void joinOther(cudaStream_t stream);
  Obstacle whyNotSuspend(int releasedLocks) const;
  void suspend();
  void finish();
  void leave();

  int index_ = 0;
  std::uint64_t serial_ = 0, epoch_ = 0;
  cudaStream_t handle_ = nullptr;
  cudaStream_t drainedStream_ = nullptr;  ///< The real stream that it has last taken over.
  const void* stackTop_ = nullptr;
  RuntimeLocals localsBefore_, localsAfter_;  ///< Round the latest suspension.
  bool isNamed_ = false;  ///< The `BatchStream` knows that it acts for this event.
  bool doomed_ = false, cancelled_ = false;
  std::chrono::steady_clock::time_point cancelledAt_;

  std::uint64_t outsideCallsBefore_ = 0;
  std::optional<RealStreams> real_;
  bool hasUnseenCalls_ = false, hasTakenHandle_ = false, hasTakenStream_ = false;
  std::unique_lock<std::timed_mutex> variables_;

  int locks_ = 0, onceLocks_ = 0;
  std::uint64_t legacyEpoch_ = 0;  ///< Of its latest call on the legacy stream.
  bool usedLegacyUnderLock_ = false;
};

}  // namespace convoy::cuda
