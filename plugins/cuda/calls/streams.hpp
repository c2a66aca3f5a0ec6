/// Making streams, asking about them, and waiting for them.
#pragma once

#include "cuda/calls/other_calls.hpp"

namespace convoy::cuda {

template <CallName Name>
  requires(Name.isOneOf({"cudaStreamCreate", "cudaStreamCreateWithFlags",
                         "cudaStreamCreateWithPriority"}))
cudaError_t inEvent(Call<Name> call, auto* real, cudaStream_t* stream, auto... settings) {
  EventStream& event = *call.event;
  if (event.isImmediate() || stream == nullptr) return real(stream, settings...);
  *stream = static_cast<cudaStream_t>(event.step.handles.take());
  UserStream& made = recordOf(*stream);
  const std::tuple given(settings..., 0, 0);
  made.flags = std::get<0>(given);
  made.priority = std::get<1>(given);
  made.device = event.device;
  return cudaSuccess;
}

inline void retire(const Caller& call, void* handle) {
  call.event != nullptr ? call.event->step.handles.retire(handle) : HandleStock::giveBack(handle);
}

cudaError_t anywhere(Call<"cudaStreamDestroy"> call, auto* real, cudaStream_t stream) {
  if (timelineOf(stream) != nullptr) return cudaErrorInvalidResourceHandle;
  if (isMadeUp(stream)) {
    retire(call, stream);
    return cudaSuccess;
  }
  if (call.event != nullptr && call.event->isImmediate()) call.event->unmerge().rejoin();
  forgetRecord(stream);
  return real(stream);
}

cudaError_t inEvent(Call<"cudaStreamSynchronize"> call, auto* /*real*/, cudaStream_t stream) {
  EventStream& event = *call.event;
  event.join(stream);
  if (event.isImmediate()) event.realStreamFor(stream);
  event.wait();
  return event.afterPureWait();
}

cudaError_t inEvent(Call<"cudaDeviceSynchronize"> call, auto* real) {
  EventStream& event = *call.event;
  event.wait();
  return event.mayUseUnseenStreams() ? real() : event.afterPureWait();
}

cudaError_t outside(Call<"cudaDeviceSynchronize"> /*call*/, auto* real) {
  forever<RunningBatches>().finishAll();
  return real();
}

/// The first query of unfinished work says so, and the second waits for it.
cudaError_t inEvent(Call<"cudaStreamQuery"> call, auto* real, cudaStream_t stream) {
  EventStream& event = *call.event;
  if (event.isDoomed()) return event.refuse();
  event.join(stream);
  if (event.isImmediate()) return real(event.realStreamFor(stream));
  if (!event.here().isReached() && !std::exchange(event.hasQueried, true)) return cudaErrorNotReady;
  event.hasQueried = false;
  event.wait();
  return event.isDoomed() ? event.refuse() : cudaSuccess;
}

template <CallName Name>
  requires(Name.isOneOf({"cudaStreamSynchronize", "cudaStreamQuery"}))
cudaError_t outside(Call<Name> /*call*/, auto* real, cudaStream_t stream) {
  finishCallsBefore(stream);
  return isMadeUp(stream) ? cudaSuccess : real(stream);
}

template <CallName Name, class Answer>
  requires(Name.isOneOf({"cudaStreamGetFlags", "cudaStreamGetPriority", "cudaStreamGetDevice",
                         "cudaStreamGetId"}))
cudaError_t anywhere(Call<Name> /*call*/, auto* real, cudaStream_t stream, Answer* answer) {
  if (!isMadeUp(stream)) return real(stream, answer);
  if (answer == nullptr) return cudaErrorInvalidValue;
  const UserStream own, &made = timelineOf(stream) != nullptr ? own : recordOf(stream);
  if constexpr (Name.text() == "cudaStreamGetFlags") *answer = made.flags;
  if constexpr (Name.text() == "cudaStreamGetPriority") *answer = made.priority;
  if constexpr (Name.text() == "cudaStreamGetDevice") *answer = deviceOf(stream);
  if constexpr (Name.text() == "cudaStreamGetId")
    *answer = reinterpret_cast<std::uintptr_t>(stream);
  return cudaSuccess;
}

// Only an immediate event captures.

template <CallName Name>
  requires(Name.isOneOf({"cudaStreamIsCapturing", "cudaStreamGetCaptureInfo"}))
cudaError_t anywhere(Call<Name> call, auto* real, cudaStream_t stream,
                     cudaStreamCaptureStatus* status, auto... details) {
  if (call.event != nullptr && call.event->isImmediate())
    return real(call.event->realStreamFor(stream), status, details...);
  if (call.event == nullptr && !isMadeUp(stream)) return real(stream, status, details...);
  if (status == nullptr) return cudaErrorInvalidValue;
  *status = cudaStreamCaptureStatusNone;
  return cudaSuccess;
}

template <CallName Name>
  requires(Name.isOneOf({"cudaStreamBeginCapture", "cudaStreamBeginCaptureToGraph"}))
cudaError_t inEvent(Call<Name> call, auto* real, cudaStream_t stream, auto... settings) {
  EventStream& event = *call.event;
  RealStreams& streams = event.unmerge(Name.text(), "Convoy does not look into graphs");
  event.join(stream);
  cudaStream_t on = event.realStreamFor(stream);
  // In global mode, a capture would make the calls of all other events fail.
  const auto confined = []<class T>(T setting) {
    if constexpr (std::is_same_v<T, cudaStreamCaptureMode>)
      return setting == cudaStreamCaptureModeGlobal ? cudaStreamCaptureModeThreadLocal : setting;
    else
      return setting;
  };
  return streams.beginCapture(on, [&] { return real(on, confined(settings)...); });
}

cudaError_t inEvent(Call<"cudaStreamEndCapture"> call, auto* /*real*/, cudaStream_t stream,
                    cudaGraph_t* graph) {
  RealStreams& streams = call.event->unmerge();
  return streams.endCapture(call.event->realStreamFor(stream), graph);
}

}  // namespace convoy::cuda
