/// How the wrappers in a user's library hand the calls of CUDA's runtime to the CUDA plugin.
#pragma once

#include <array>
#include <cuda_runtime_api.h>

#include "cuda/wrappers/thread_handlers.hpp"

// Only nvcc's own headers declare the functions behind <<<>>>.
// NOLINTBEGIN(*-reserved-identifier, cert-dcl*, readability-identifier-naming, *-redundant-*)
namespace convoy::cuda {
cudaError_t __cudaGetKernel(cudaKernel_t*, const void*);
cudaError_t __cudaLaunchKernel(cudaKernel_t, dim3, dim3, void**, std::size_t, cudaStream_t);
cudaError_t __cudaPopCallConfiguration(dim3*, dim3*, std::size_t*, void*);
cudaError_t __cudaPushCallConfiguration(dim3, dim3, std::size_t, cudaStream_t);
}  // namespace convoy::cuda
// NOLINTEND(*-reserved-identifier, cert-dcl*, readability-identifier-naming, *-redundant-*)

namespace convoy::cuda {

/// The last digits have to rise with any change to this file. A library that was built for another
/// version counts as having no wrappers.
inline constexpr int interceptionVersion = CUDART_VERSION * 100 + 1;

enum class Symbol : std::uint16_t {
#define CONVOY_CALL(symbol, declaration, name, perThread) Of##symbol,
#include "runtime_calls.inc"
#undef CONVOY_CALL
  Count
};

/// A library or a program that has the wrappers. Each may have its own copy of the runtime, which
/// alone knows its kernels and its last error.
struct WrappedLibrary {
  WrappedLibrary* next = nullptr;  ///< These two are first in every version.
  int version = interceptionVersion;
  cudaError_t (*getKernel)(cudaKernel_t*, const void*);
  cudaError_t (*getLastError)();

  std::atomic<bool> hasVariables = false;  ///< It defines a `__device__` variable.
  /// The host has the address of a variable, so any call may write to that.
  std::atomic<bool> exposesVariables = false;
  /// It has looked up functions of the driver, whose calls no wrapper sees.
  std::atomic<bool> reachesDriver = false;
  /// It has memory that both its kernels and the host can reach.
  std::atomic<bool> hasMappedMemory = false;

  void noteMappedMemory() {
    if (!hasMappedMemory) hasMappedMemory = true;  // All threads read this cache line.
  }
};

template <class... Arguments>
using Handler = cudaError_t(WrappedLibrary&, cudaError_t (*real)(Arguments...), Arguments...);

struct Handlers : ThreadHandlers {
  int version = interceptionVersion;
  /// By symbol. Each is a `Handler` of that symbol's arguments.
  std::array<void (*)(), static_cast<std::size_t>(Symbol::Count)> calls;
};

}  // namespace convoy::cuda
