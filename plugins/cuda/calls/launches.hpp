/// Kernel launches, and functions that the host runs in a stream's order.
#pragma once

#include "cuda/calls/other_calls.hpp"

namespace convoy::cuda {

inline constexpr const char* sharedVariable =
    "it may write to a __device__ or __constant__ variable, which all events share";

/// To be called before each call that could write to a variable through its address.
inline void guardExposedVariables(EventStream& event) {
  if (!event.step.libraries.exposeVariables()) return;
  event.takeVariables("its calls",
                      "the host has the address of a __device__ variable, which all events share");
}

/// `enqueue` makes the real call on the stream that it is given.
template <class Enqueue>
cudaError_t launch(const Caller& caller, const void* function, const cudaLaunchConfig_t& config,
                   void** arguments, const Enqueue& enqueue) {
  if (caller.event == nullptr) return outsideOn(config.stream, enqueue);
  EventStream& event = *caller.event;
  if (event.isDoomed()) return event.refuse();
  PlainKernel& plain = event.step.kernelFor(LaunchKind::of(function, config), caller.library);
  if (const char* reason = plain.whyNotRecorded()) event.unmerge(plain.name(), reason);
  guardExposedVariables(event);
  if (plain.mayWriteVariable()) event.takeVariables(plain.name(), sharedVariable);
  // CUDA then gives the error that it would on any other stream.
  if (!event.isImmediate() && !plain.isValid(config)) event.unmerge();
  // Only a twin can skip an event that has failed, so the host has to know for any other kernel.
  if (event.mayFail && (event.isImmediate() ? !event.unmerge().isCapturing() : !plain.hasTwin())) {
    event.wait();
    if (event.isDoomed()) return event.refuse();
  }
  event.awaitsData |= event.mayFail && caller.library.hasMappedMemory;
  return onStream(event, config.stream, [&] {
    if (event.isImmediate()) return enqueue(event.realStreamFor(config.stream));
    const EventStream::Turn turn(event);
    plain.record(event.step.batch, config, arguments);
    return cudaSuccess;
  });
}

template <CallName Name, class Function>
  requires(Name.isOneOf({"__cudaLaunchKernel", "cudaLaunchKernel", "cudaLaunchCooperativeKernel"}))
cudaError_t anywhere(Call<Name> call, auto* real, Function* function, dim3 grid, dim3 block,
                     void** arguments, std::size_t shared, cudaStream_t stream) {
  constexpr unsigned attributes = Name.text() == "cudaLaunchCooperativeKernel" ? 1 : 0;
  static cudaLaunchAttribute cooperative{cudaLaunchAttributeCooperative, {}, {.cooperative = 1}};
  return launch(
      call, function, {grid, block, shared, stream, &cooperative, attributes}, arguments,
      [&](cudaStream_t on) { return real(function, grid, block, arguments, shared, on); });
}

cudaError_t anywhere(Call<"cudaLaunchKernelExC"> call, auto* real, const cudaLaunchConfig_t* given,
                     const void* function, void** arguments) {
  if (given == nullptr) return real(given, function, arguments);
  cudaLaunchConfig_t config = *given;
  if (config.stream == nullptr) config.stream = call.defaultStream;
  return launch(call, function, config, arguments, [&](cudaStream_t on) {
    cudaLaunchConfig_t moved = config;
    moved.stream = on;
    return real(&moved, function, arguments);
  });
}

// The runtime keeps these for each thread. An event may be suspended between the two, by a wait in
// one of the kernel's arguments.

cudaError_t inEvent(Call<"__cudaPushCallConfiguration"> call, auto* /*real*/, dim3 grid, dim3 block,
                    std::size_t shared, cudaStream_t stream) {
  call.event->configurations.push_back({grid, block, shared, stream, nullptr, 0});
  return cudaSuccess;
}

cudaError_t inEvent(Call<"__cudaPopCallConfiguration"> call, auto* /*real*/, dim3* grid,
                    dim3* block, std::size_t* shared, void* stream) {
  std::vector<cudaLaunchConfig_t>& pushed = call.event->configurations;
  if (pushed.empty()) return cudaErrorMissingConfiguration;
  *grid = pushed.back().gridDim;
  *block = pushed.back().blockDim;
  *shared = pushed.back().dynamicSmemBytes;
  *static_cast<cudaStream_t*>(stream) = pushed.back().stream;
  pushed.pop_back();
  return cudaSuccess;
}

/// The event waits, and then calls the function itself. A real callback would stall the stream of
/// the whole batch once for each event.
template <CallName Name>
  requires(Name.isOneOf({"cudaLaunchHostFunc", "cudaStreamAddCallback"}))
cudaError_t inEvent(Call<Name> call, auto* real, cudaStream_t stream, auto* function, void* data,
                    auto... flags) {
  EventStream& event = *call.event;
  // The function may want a lock that the event holds.
  if (event.isImmediate() || event.holdsLock() || function == nullptr) {
    event.unmerge(Name.text(), "the event holds a mutex meanwhile");
    return forward(call, real, stream, function, data, flags...);
  }
  return onStream(event, stream, [&] {
    event.wait();
    if (event.isDoomed()) return event.refuse();
    if constexpr (sizeof...(flags) == 0) {
      function(data);
    } else {
      function(stream, cudaSuccess, data);
    }
    return cudaSuccess;
  });
}

template <CallName Name>
  requires(Name.isOneOf({"cudaMemcpyToSymbol", "cudaMemcpyToSymbolAsync"}))
cudaError_t inEvent(Call<Name> call, auto* real, auto... arguments) {
  call.event->takeVariables(Name.text(), sharedVariable);
  return forward(call, real, arguments...);
}

template <CallName Name>
  requires(Name.isOneOf({"cudaGetSymbolAddress", "cudaLibraryGetGlobal", "cudaLibraryGetManaged"}))
cudaError_t anywhere(Call<Name> call, auto* real, auto... arguments) {
  call.library.exposesVariables = true;
  return real(arguments...);
}

cudaError_t inEvent(Call<"cudaGraphLaunch"> call, auto* real, cudaGraphExec_t graph,
                    cudaStream_t stream) {
  EventStream& event = *call.event;
  event.unmerge("cudaGraphLaunch", "Convoy does not look into graphs");
  guardExposedVariables(event);
  if (call.library.hasVariables) event.takeVariables("cudaGraphLaunch", sharedVariable);
  return forward(call, real, graph, stream);
}

}  // namespace convoy::cuda
