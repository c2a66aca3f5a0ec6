/// CUDA events. For an event whose calls are merged, a recording is only a place in those calls.
#pragma once

#include "cuda/calls/streams.hpp"

namespace convoy::cuda {

inline UserEvent::State stateOf(UserEvent& marker) {
  const std::scoped_lock lock(marker.mutex);
  return marker.state;
}

/// Returns null for a real CUDA event that the call can be left to.
inline UserEvent* recordFor(const Caller& call, cudaEvent_t handle) {
  if (handle == nullptr) return nullptr;
  return call.event != nullptr && !call.event->isImmediate() ? &recordOf(handle)
                                                             : findRecord(handle);
}

/// Notes that the recording in `seen` has been reached, unless there has been another since.
inline void markReached(UserEvent& marker, const UserEvent::State& seen) {
  const std::scoped_lock lock(marker.mutex);
  UserEvent::State& now = marker.state;
  if (now.recordings != seen.recordings || std::exchange(now.wasReached, true)) return;
  if (now.isTimed()) now.reachedAt = UserEvent::Clock::now();
}

template <CallName Name>
  requires(Name.isOneOf({"cudaEventCreate", "cudaEventCreateWithFlags"}))
cudaError_t inEvent(Call<Name> call, auto* real, cudaEvent_t* handle, auto... given) {
  const unsigned flags = (given | ... | 0U);
  if (call.event->isImmediate() || handle == nullptr ||
      (flags & ~(cudaEventBlockingSync | cudaEventDisableTiming)) != 0)
    return real(handle, given...);
  *handle = static_cast<cudaEvent_t>(call.event->step.handles.take());
  recordOf(*handle).state = {.flags = flags};
  return cudaSuccess;
}

cudaError_t anywhere(Call<"cudaEventDestroy"> call, auto* real, cudaEvent_t handle) {
  if (!isMadeUp(handle)) {
    forgetRecord(handle);
    return real(handle);
  }
  cudaEvent_t behind = std::exchange(recordOf(handle).state.real, nullptr);
  retire(call, handle);
  return behind != nullptr ? real(behind) : cudaSuccess;
}

template <CallName Name>
  requires(Name.isOneOf({"cudaEventRecord", "cudaEventRecordWithFlags"}))
cudaError_t anywhere(Call<Name> call, auto* real, cudaEvent_t handle, cudaStream_t stream,
                     auto... flags) {
  EventStream* event = call.event;
  if (handle == nullptr) return cudaErrorInvalidResourceHandle;
  if (event != nullptr ? event->isImmediate() : !isMadeUp(stream))
    return forward(call, real, handle, stream, flags...);
  Place place;
  if (event != nullptr) {
    event->join(stream);
    place = event->here();
  } else {
    finishCallsBefore(stream);
  }
  UserEvent& marker = recordOf(handle);
  const std::scoped_lock lock(marker.mutex);
  marker.state.markRecorded(place);
  marker.state.wasReached = event == nullptr;
  marker.state.reachedAt = marker.state.recordedAt;
  return cudaSuccess;
}

cudaError_t anywhere(Call<"cudaStreamWaitEvent"> call, auto* real, cudaStream_t stream,
                     cudaEvent_t handle, unsigned flags) {
  EventStream* event = call.event;
  UserEvent* marker = recordFor(call, handle);
  if (marker == nullptr) return forward(call, real, stream, handle, flags);
  const UserEvent::State state = stateOf(*marker);
  if (state.wasReached || (state.place.timeline == nullptr && state.real == nullptr))
    return cudaSuccess;
  if (event == nullptr || (event->isImmediate() && state.place.timeline == nullptr))
    return forward(call, real, stream, handle, flags);
  return onStream(*event, stream, [&] {
    if (state.place.timeline != nullptr) {
      event->follow(state.place);
      return cudaSuccess;
    }
    const cudaError_t status = cudaEventQuery(state.real);
    if (status == cudaSuccess) markReached(*marker, state);
    if (status != cudaErrorNotReady) return status;
    // The calls that are recorded already wait too, which does no harm.
    const EventStream::Turn turn(*event);
    return real(event->step.timeline.stream(), state.real, flags);
  });
}

/// Waits until the recording is reached, and suspends the event for that if it can.
inline cudaError_t await(const Caller& call, UserEvent& marker, const UserEvent::State& state) {
  EventStream* event = call.event;
  cudaError_t status = cudaSuccess;
  if (state.wasReached) return status;
  if (state.place.timeline == nullptr) {
    if (state.real != nullptr) status = cudaEventSynchronize(state.real);
  } else if (event != nullptr && state.place.timeline == &event->step.timeline) {
    event->waitFor(state.place.epoch);
  } else {
    state.place.finish();
  }
  if (status == cudaSuccess) markReached(marker, state);
  return status;
}

cudaError_t anywhere(Call<"cudaEventSynchronize"> call, auto* real, cudaEvent_t handle) {
  UserEvent* marker = recordFor(call, handle);
  const cudaError_t status =
      marker != nullptr ? await(call, *marker, stateOf(*marker)) : real(handle);
  return status == cudaSuccess && call.event != nullptr ? call.event->afterPureWait() : status;
}

/// Whether the caller has asked so often that it must be waiting. An allocator asks about the
/// blocks of other events under its lock, and makes do with the answer.
inline bool isPolling(const Caller& call, UserEvent& marker) {
  const Place asker = call.event != nullptr ? call.event->here() : Place{};
  const std::scoped_lock lock(marker.mutex);
  UserEvent::State& state = marker.state;
  const std::pair<const Timeline*, std::uint64_t> identity(asker.timeline, asker.event);
  if (std::exchange(state.asker, identity) != identity) state.queries = 0;
  const bool isOwn = state.place.timeline == asker.timeline && state.place.event == asker.event;
  return ++state.queries >=
         (call.event == nullptr || (isOwn && !call.event->holdsLock()) ? 2 : 200);
}

cudaError_t anywhere(Call<"cudaEventQuery"> call, auto* real, cudaEvent_t handle) {
  UserEvent* marker = recordFor(call, handle);
  if (marker == nullptr) return real(handle);
  const UserEvent::State state = stateOf(*marker);
  if (state.wasReached) return cudaSuccess;
  if (state.place.timeline == nullptr && state.real != nullptr) {
    if (const cudaError_t status = real(state.real); status != cudaSuccess) return status;
  } else if (!state.place.isReached()) {
    if (!isPolling(call, *marker)) return cudaErrorNotReady;
    await(call, *marker, state);
    if (call.event != nullptr && call.event->isDoomed()) return call.event->refuse();
  }
  markReached(*marker, state);
  return cudaSuccess;
}

/// Merged calls have no time of their own on the device. The answer is then the time on the host,
/// from the first recording until the second was seen to be reached.
cudaError_t anywhere(Call<"cudaEventElapsedTime"> /*call*/, auto* real, float* milliseconds,
                     cudaEvent_t first, cudaEvent_t second) {
  if (first == nullptr || second == nullptr || milliseconds == nullptr ||
      (findRecord(first) == nullptr && findRecord(second) == nullptr))
    return real(milliseconds, first, second);
  const UserEvent::State start = stateOf(recordOf(first)), stop = stateOf(recordOf(second));
  const auto isReal = [](const UserEvent::State& state) {
    return state.place.timeline == nullptr && state.real != nullptr;
  };
  if (isReal(start) && isReal(stop)) return real(milliseconds, start.real, stop.real);
  for (const UserEvent::State& state : {start, stop}) {
    if (!state.isTimed() || (state.recordings == 0 && !isReal(state)))
      return cudaErrorInvalidResourceHandle;
    if (!state.place.isReached()) return cudaErrorNotReady;
  }
  markReached(recordOf(second), stop);
  // A real recording that Convoy has not seen has no time on the host.
  const auto end = stateOf(recordOf(second)).reachedAt;
  const std::chrono::duration<float, std::milli> time(
      end - (start.recordings > 0 ? start.recordedAt : stop.recordedAt));
  *milliseconds = time.count();
  return cudaSuccess;
}

}  // namespace convoy::cuda
