/// Linked into a user's library with --wrap, so that its calls of CUDA's runtime come here. A call
/// goes straight on to the runtime unless it concerns the merged stream that is open on its thread.
/// cmake/layout.cmake reads the names to wrap from this file.
#include <cstdlib>
#include <unordered_map>
#include <utility>

#include "intercepted_calls.hpp"

// NOLINTNEXTLINE(*-reserved-identifier, cert-dcl*, readability-identifier-naming)
extern "C" cudaError_t __real_cudaGetLastError();

namespace convoy::cuda {

namespace {

InterceptedCalls* openStream() {
  // NOLINTNEXTLINE(cppcoreguidelines-pro-type-static-cast-downcast): only CUDA has merged streams
  return static_cast<InterceptedCalls*>(detail::MergedStream::current());
}

/// `real` takes the stream to make the call on.
template <class Real, class Ask>
cudaError_t intercept(cudaStream_t stream, const Real& real, const Ask& ask) {
  InterceptedCalls* merged = openStream();
  if (merged == nullptr) return real(stream);
  if (merged->handle() == stream) {
    const InterceptedCalls::Answer answer = ask(*merged);
    merged->awaitsErrorCheck = answer.stream == nullptr;
    if (answer.stream == nullptr) return answer.status;
    stream = answer.stream;
  }
  merged->hasPassedOn = true;
  return real(stream);
}

/// Much code checks every launch, and the runtime's lock would cost far more than recording it. An
/// error that some earlier call has left stays in the runtime, where `close` finds it.
cudaError_t lastError(cudaError_t (*real)()) {
  InterceptedCalls* merged = openStream();
  const bool isKnown =
      merged != nullptr && std::exchange(merged->awaitsErrorCheck, false) && !merged->hasPassedOn;
  return isKnown ? cudaSuccess : real();
}

/// The runtime that the library is linked with is the one that knows its functions. A caller may
/// also pass a kernel's handle in place of a function.
cudaKernel_t kernelOf(const void* function) {
  thread_local std::unordered_map<const void*, cudaKernel_t> known;
  if (const auto found = known.find(function); found != known.end()) return found->second;
  cudaKernel_t kernel = nullptr;
  if (cudaGetKernel(&kernel, function) == cudaSuccess) return known[function] = kernel;
  __real_cudaGetLastError();
  return static_cast<cudaKernel_t>(const_cast<void*>(function));
}
cudaKernel_t kernelOf(cudaKernel_t kernel) { return kernel; }

template <class Function>
using Launch = cudaError_t(Function, dim3, dim3, void**, std::size_t, cudaStream_t);

template <bool Cooperative, class Function>
cudaError_t launch(Launch<Function>* real, Function function, dim3 grid, dim3 block,
                   void** arguments, std::size_t shared, cudaStream_t stream) {
  return intercept(
      stream, [&](cudaStream_t on) { return real(function, grid, block, arguments, shared, on); },
      [&](InterceptedCalls& merged) {
        cudaLaunchAttribute cooperative{};
        cooperative.id = cudaLaunchAttributeCooperative;
        cooperative.val.cooperative = 1;
        return merged.launch(kernelOf(function),
                             {grid, block, shared, stream, &cooperative, Cooperative ? 1U : 0U},
                             arguments);
      });
}

cudaError_t launchAsConfigured(decltype(cudaLaunchKernelExC)* real,
                               const cudaLaunchConfig_t* config, const void* function,
                               void** arguments) {
  if (config == nullptr) return real(config, function, arguments);
  return intercept(
      config->stream,
      [&](cudaStream_t on) {
        cudaLaunchConfig_t moved = *config;
        moved.stream = on;
        return real(&moved, function, arguments);
      },
      [&](InterceptedCalls& merged) {
        return merged.launch(kernelOf(function), *config, arguments);
      });
}

cudaError_t fill(decltype(cudaMemsetAsync)* real, void* target, int value, std::size_t bytes,
                 cudaStream_t stream) {
  return intercept(
      stream, [&](cudaStream_t on) { return real(target, value, bytes, on); },
      [&](InterceptedCalls& merged) { return merged.fill(target, value, bytes); });
}

cudaError_t copy(decltype(cudaMemcpyAsync)* real, void* target, const void* source,
                 std::size_t bytes, cudaMemcpyKind kind, cudaStream_t stream) {
  return intercept(
      stream, [&](cudaStream_t on) { return real(target, source, bytes, kind, on); },
      [&](InterceptedCalls& merged) { return merged.copy(target, source, bytes); });
}

template <class Real, class Target>
cudaError_t copyVariable(Real* real, Target target, const void* source, std::size_t bytes,
                         std::size_t offset, cudaMemcpyKind kind, cudaStream_t stream) {
  return intercept(
      stream, [&](cudaStream_t on) { return real(target, source, bytes, offset, kind, on); },
      [](InterceptedCalls& merged) {
        return merged.passOn(
            "what surrounds a copy to or from a __device__ or __constant__ variable",
            "all events share that variable");
      });
}

cudaError_t allocateInOrder(cudaError_t (*real)(void**, std::size_t, cudaStream_t), void** memory,
                            std::size_t bytes, cudaStream_t stream) {
  return intercept(
      stream, [&](cudaStream_t on) { return real(memory, bytes, on); },
      [](InterceptedCalls& merged) { return merged.overtake(); });
}

cudaError_t freeInOrder(decltype(cudaFreeAsync)* real, void* memory, cudaStream_t stream) {
  const auto release = [=](cudaStream_t on) { return real(memory, on); };
  return intercept(stream, release,
                   [&](InterceptedCalls& merged) { return merged.defer(release); });
}

/// CUDA waits for the device before it frees, which does not cover what is only recorded so far.
cudaError_t freeAfterUse(decltype(cudaFree)* real, void* memory) {
  InterceptedCalls* merged = openStream();
  if (merged == nullptr) return real(memory);
  return merged->defer([=](cudaStream_t) { return real(memory); }).status;
}

cudaError_t unregister(decltype(cudaHostUnregister)* real, void* memory) {
  if (InterceptedCalls* merged = openStream())
    merged->passOn("what surrounds cudaHostUnregister", "that waits for the device");
  return real(memory);
}

/// A caching allocator does this to hand a block to the next event, which may now run alongside.
template <class Real, class... Flags>
cudaError_t recordEvent(Real* real, cudaEvent_t event, cudaStream_t stream, Flags... flags) {
  return intercept(
      stream, [&](cudaStream_t on) { return real(event, on, flags...); },
      [](InterceptedCalls& merged) {
        return merged.refuse(
            "it records a CUDA event on gpu.mergedStream(), where an event has no place of its "
            "own. Take working memory from gpu.scratch, wait with co_await gpu.fetch, or use "
            "gpu.stream()");
      });
}

}  // namespace

// NOLINTBEGIN(*-reserved-identifier, cert-dcl*, readability-identifier-naming, *-macro-parentheses)
#define CONVOY_AND(...) __VA_OPT__(, ) __VA_ARGS__
#define CONVOY_WRAP(name, handler, parameters, arguments) \
  extern "C" cudaError_t __real_##name parameters;        \
  extern "C" cudaError_t __wrap_##name parameters {       \
    return handler(__real_##name CONVOY_AND arguments);   \
  }
/// Code that is compiled with a default stream for each thread calls a function of another name.
#define CONVOY_WRAP_BOTH(name, ...) \
  CONVOY_WRAP(name, __VA_ARGS__) CONVOY_WRAP(name##_ptsz, __VA_ARGS__)

// clang-format off
CONVOY_WRAP_BOTH(__cudaLaunchKernel, launch<false>,
    (cudaKernel_t f, dim3 g, dim3 b, void** a, size_t n, cudaStream_t s), (f, g, b, a, n, s))
CONVOY_WRAP_BOTH(cudaLaunchKernel, launch<false>,
    (const void* f, dim3 g, dim3 b, void** a, size_t n, cudaStream_t s), (f, g, b, a, n, s))
CONVOY_WRAP_BOTH(cudaLaunchCooperativeKernel, launch<true>,
    (const void* f, dim3 g, dim3 b, void** a, size_t n, cudaStream_t s), (f, g, b, a, n, s))
CONVOY_WRAP_BOTH(cudaLaunchKernelExC, launchAsConfigured,
    (const cudaLaunchConfig_t* c, const void* f, void** a), (c, f, a))
CONVOY_WRAP_BOTH(cudaMemsetAsync, fill,
    (void* to, int value, size_t n, cudaStream_t s), (to, value, n, s))
CONVOY_WRAP_BOTH(cudaMemcpyAsync, copy,
    (void* to, const void* from, size_t n, cudaMemcpyKind k, cudaStream_t s), (to, from, n, k, s))
CONVOY_WRAP_BOTH(cudaMemcpyToSymbolAsync, copyVariable,
    (const void* to, const void* from, size_t n, size_t at, cudaMemcpyKind k, cudaStream_t s), (to, from, n, at, k, s))
CONVOY_WRAP_BOTH(cudaMemcpyFromSymbolAsync, copyVariable,
    (void* to, const void* from, size_t n, size_t at, cudaMemcpyKind k, cudaStream_t s), (to, from, n, at, k, s))
CONVOY_WRAP_BOTH(cudaMallocAsync, allocateInOrder, (void** memory, size_t n, cudaStream_t s), (memory, n, s))
CONVOY_WRAP_BOTH(cudaFreeAsync, freeInOrder, (void* memory, cudaStream_t s), (memory, s))
CONVOY_WRAP_BOTH(cudaEventRecord, recordEvent, (cudaEvent_t e, cudaStream_t s), (e, s))
CONVOY_WRAP_BOTH(cudaEventRecordWithFlags, recordEvent, (cudaEvent_t e, cudaStream_t s, unsigned f), (e, s, f))
CONVOY_WRAP(cudaFree, freeAfterUse, (void* memory), (memory))
CONVOY_WRAP(cudaFreeHost, freeAfterUse, (void* memory), (memory))
CONVOY_WRAP(cudaHostUnregister, unregister, (void* memory), (memory))
CONVOY_WRAP(cudaGetLastError, lastError, (), ())
CONVOY_WRAP(cudaPeekAtLastError, lastError, (), ())
// clang-format on

extern "C" [[noreturn]] void __real_exit(int status);
extern "C" [[noreturn]] void __wrap_exit(int status) {
  detail::leaveKernelOnHost();
  __real_exit(status);
}
// NOLINTEND(*-reserved-identifier, cert-dcl*, readability-identifier-naming, *-macro-parentheses)

}  // namespace convoy::cuda
