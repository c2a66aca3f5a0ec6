/// Where the framework and a device's plugin meet to give each event of a `CudaProducer` a stream
/// of its own. The plugin takes the module's calls, and the framework merges and enqueues them.
#pragma once

#include <string_view>

#include <convoy/detail/scope.hpp>

namespace convoy::detail {

class BlockSource;
class Stream;

/// The framework's side: the one real stream that a module has for a batch. One thread uses it at a
/// time, and it acts for the event that `beforeEvent` has named.
class BatchStream : public DeviceScope {
 public:
  /// Enqueues all that is recorded.
  virtual void flush() = 0;
  /// No later launch is merged into one that is recorded already.
  virtual void endMerging() = 0;
  virtual Stream& realStream() = 0;
  /// Has the summary say that a call was not merged. `reason` has to last for good.
  virtual void noteUnmerged(std::string_view call, const char* reason) = 0;

  /// Suspends the event, which runs on a fiber, until the stream has run what is recorded. The
  /// event may go on in another thread, and needs `beforeEvent` again. Returns false if the batch
  /// has been given up instead. The stream has then drained, nothing more is enqueued, and the
  /// event has to end.
  virtual bool suspend() = 0;
  /// Ends an event that has failed and whose code cannot be unwound.
  [[noreturn]] virtual void abandon() = 0;
  /// Whether a kernel has failed the event.
  virtual bool hasAlarm(int event) const = 0;
  /// Fails the event, or the `wholeBatch`, with the exception that is being handled.
  virtual void fail(int event) = 0;

  virtual BlockSource& memory() = 0;
  /// Whether the batch is a single event that is running again with the whole budget.
  virtual bool hasAllMemory() const = 0;

 protected:
  ~BatchStream() = default;
};

/// The device's side. It serves one module in one slot, and stands between the module's contexts
/// and the `BatchStream`.
class EventStreams : public DeviceScope {
 public:
  virtual ~EventStreams() = default;

  /// Events run only between these two calls. The second enqueues all that is recorded.
  virtual void beginRound() = 0;
  virtual void endRound() = 0;
  /// Whether some event has ended without waiting for its last call.
  virtual bool hasUnfinishedCalls() const = 0;
  /// The stream has drained, and no event is suspended.
  virtual void drained() noexcept = 0;
  /// The products are gone. Returns the bytes that the events have allocated for themselves.
  virtual std::size_t endBatch() noexcept = 0;
  /// Which of the module's sets of `SlotState` the running event has. The sets count from 0.
  virtual int stateSet() = 0;
};

/// The wrappers in users' libraries cannot link to the CUDA plugin, which is loaded later or not at
/// all. Both find each other here. The plugin defines what these point to.
struct WrapperLinks {
  std::atomic<const void*> handlers = nullptr;
  std::atomic<void*> libraries = nullptr;
};
WrapperLinks& wrapperLinks();

}  // namespace convoy::detail
