/// What the handlers of CUDA's calls have in common. A handler is named for the threads that it
/// serves: `inEvent` those that are running an event, `outside` the others, and `anywhere` both. It
/// takes a `Call` of the function's name, the real function, and the arguments. Default streams are
/// given by name, never as null. A call that has no handler goes to `otherCall`.
#pragma once

#include <algorithm>

#include "cuda/streams/event_stream.hpp"
#include "cuda/streams/memory_locator.hpp"
#include "cuda/streams/running_batches.hpp"

namespace convoy::cuda {

struct CallName {
  // NOLINTNEXTLINE(*-explicit-*): it is written as a string
  consteval CallName(const char* name) {
    for (std::size_t at = 0; name[at] != '\0'; ++at) letters.at(at) = name[at];
  }
  constexpr std::string_view text() const { return letters.data(); }
  constexpr bool isOneOf(std::initializer_list<std::string_view> names) const {
    return std::ranges::count(names, text()) > 0;
  }

  std::array<char, 64> letters{};
};

struct Caller {
  WrappedLibrary& library;
  EventStream* event;          ///< Null outside an event.
  cudaStream_t defaultStream;  ///< For the calls that take no stream.
};

template <CallName Name>
struct Call : Caller {};

/// Calls `work` in the order of a stream that other events may have used.
template <class Work>
cudaError_t onStream(EventStream& event, cudaStream_t stream, const Work& work) {
  event.join(stream);
  const cudaError_t status = work();
  event.join(stream);
  return status;
}

/// For a thread that runs no event: waits for the events' calls that CUDA would put before a call
/// on this stream.
inline void finishCallsBefore(cudaStream_t stream) {
  if (stream == cudaStreamLegacy) forever<RunningBatches>().finishAll();
  if (isDefault(stream)) return;
  if (Timeline* owner = timelineOf(stream)) owner->finish(owner->latest());
  if (UserStream* known = findRecord(stream)) {
    const std::scoped_lock lock(known->mutex);
    known->last.finish();
  }
}

/// Whether this thread has enqueued work outside an event since the flag was cleared.
inline bool& hasEnqueuedOutside() {
  thread_local bool flag = false;
  return flag;
}

inline bool isCapturing(cudaStream_t stream) {
  cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
  release(cudaStreamIsCapturing(stream, &status));
  return status != cudaStreamCaptureStatusNone;
}

/// For a thread that runs no event: calls `work` with a real stream. If events use that stream too,
/// the work is waited for, since the calls that they make later have to follow it.
template <class Work>
cudaError_t outsideOn(cudaStream_t stream, const Work& work) {
  finishCallsBefore(stream);
  std::optional<KeptDevice> kept;
  const bool isShared = stream == cudaStreamLegacy
                            ? !forever<RunningBatches>().isEmpty()
                            : isMadeUp(stream) || findRecord(stream) != nullptr;
  if (isMadeUp(stream)) {
    kept.emplace();
    select(deviceOf(std::exchange(stream, cudaStreamPerThread)));
  }
  const cudaError_t status = work(stream);
  if (status != cudaSuccess) return status;
  if (isShared && !isCapturing(stream)) return cudaStreamSynchronize(stream);
  hasEnqueuedOutside() = true;
  ++outsideCalls();
  return cudaSuccess;
}

}  // namespace convoy::cuda
