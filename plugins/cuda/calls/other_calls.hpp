/// The calls that have no handler. Unless one is known to be harmless, the event makes it for real,
/// behind all its earlier calls.
#pragma once

#include "cuda/calls/call.hpp"

namespace convoy::cuda {

/// Whether a call enqueues nothing and waits for nothing, and takes no stream and no CUDA event.
template <CallName Name>
consteval bool isHarmless() {
  for (const std::string_view start :
       {"__cuda", "cudaArrayGet", "cudaDeviceGet", "cudaFuncGet", "cudaOccupancy"}) {
    if (Name.text().starts_with(start)) return true;
  }
  return Name.isOneOf(
      {"cudaDeviceCanAccessPeer", "cudaDriverGetVersion", "cudaGetChannelDesc", "cudaGetDevice",
       "cudaGetDeviceCount", "cudaGetDeviceFlags", "cudaGetDeviceProperties", "cudaGetFuncBySymbol",
       "cudaGetKernel", "cudaGetSymbolSize", "cudaHostGetFlags", "cudaMemGetInfo",
       "cudaMemPoolGetAttribute", "cudaMemPoolSetAttribute", "cudaRuntimeGetVersion"});
}

/// Returns the real CUDA event for a call that Convoy passes on, which `records` it or reads it.
inline cudaEvent_t realEventFor(cudaEvent_t handle, bool records) {
  UserEvent* marker = handle != nullptr ? findRecord(handle) : nullptr;
  if (marker == nullptr) return handle;
  const std::scoped_lock lock(marker->mutex);
  UserEvent::State& state = marker->state;
  if (state.real == nullptr)
    check(cudaEventCreateWithFlags(&state.real, state.flags), "cudaEventCreate");
  records ? state.markRecorded({}) : state.place.finish();
  return state.real;
}

template <class Handle, class... Arguments>
std::optional<Handle> firstOf(Arguments... arguments) {
  std::optional<Handle> found;
  [[maybe_unused]] const auto take = [&]<class T>(T argument) {
    if constexpr (std::is_same_v<T, Handle>) found = found.value_or(argument);
  };
  (take(arguments), ...);
  return found;
}

/// Makes the real call, with real handles. An event becomes immediate for that.
template <CallName Name, class... Arguments>
cudaError_t forward(Call<Name> call, auto* real, Arguments... arguments) {
  const std::optional<cudaStream_t> given = firstOf<cudaStream_t>(arguments...);
  const auto callOn = [&]([[maybe_unused]] cudaStream_t on) {
    [[maybe_unused]] const auto translate = [&]<class T>(T argument) {
      if constexpr (std::is_same_v<T, cudaEvent_t>)
        return realEventFor(argument, Name.text().starts_with("cudaEventRecord"));
      // Only the copying of a stream's attributes takes a second stream.
      if constexpr (std::is_same_v<T, cudaStream_t>)
        return argument == *given || isMadeUp(argument) ? on : argument;
      else
        return argument;
    };
    return real(translate(arguments)...);
  };
  constexpr bool usesDefaultStream =
      Name.text().starts_with("cudaMemcpy") || Name.text().starts_with("cudaMemset");
  if (call.event == nullptr) {
    if (given) return outsideOn(*given, callOn);
    if (!usesDefaultStream) return callOn(nullptr);
    const cudaError_t status = outsideOn(call.defaultStream, callOn);
    // It may return before the device has the data, and an event's stream would not wait for it.
    return status == cudaSuccess ? cudaStreamSynchronize(call.defaultStream) : status;
  }

  EventStream& event = *call.event;
  const bool isCapturing =
      event.unmerge(Name.text(), "Convoy does not know that call").isCapturing();
  if (given) return onStream(event, *given, [&] { return callOn(event.realStreamFor(*given)); });
  // It may work on the default stream, or free what an earlier call is using.
  if (!isCapturing) event.wait();
  const cudaError_t status = callOn(nullptr);
  return usesDefaultStream && status == cudaSuccess ? cudaStreamSynchronize(call.defaultStream)
                                                    : status;
}

template <CallName Name>
cudaError_t otherCall(Call<Name> call, auto* real, auto... arguments) {
  if constexpr (isHarmless<Name>()) {
    return real(arguments...);
  } else {
    if (Name.text().starts_with("cudaGetDriverEntryPoint") || Name.text() == "cudaGetExportTable")
      call.library.reachesDriver = true;
    if (Name.text().starts_with("cudaMalloc") || Name.text().starts_with("cudaIpcOpen"))
      noteAllocation();
    return forward(call, real, arguments...);
  }
}

}  // namespace convoy::cuda
