/// The calls of CUDA's runtime that the wrappers in a user's library hand to the CUDA plugin.
#pragma once

#include <cuda_runtime_api.h>
#include <functional>

#include <convoy/detail/merged_stream.hpp>

namespace convoy::cuda {

/// No function throws. What goes wrong is kept for `close`.
class InterceptedCalls : public detail::MergedStream {
 public:
  /// What the wrapper has left to do.
  struct Answer {
    cudaError_t status = cudaSuccess;
    /// If set, the wrapper makes the real call on this stream, in place of returning `status`.
    cudaStream_t stream = nullptr;
  };

  virtual Answer launch(cudaKernel_t kernel, const cudaLaunchConfig_t& config,
                        void** arguments) noexcept = 0;
  virtual Answer fill(void* target, int value, std::size_t bytes) noexcept = 0;
  virtual Answer copy(void* target, const void* source, std::size_t bytes) noexcept = 0;

  /// For a call that has to run now, behind all that is recorded. `reason` is for the summary, and
  /// may be null.
  virtual Answer passOn(const char* call, const char* reason) noexcept = 0;
  /// For a call that may overtake what is recorded, as an allocation may.
  virtual Answer overtake() noexcept = 0;
  /// Has `release` called with the real stream, once all that is recorded is in it.
  virtual Answer defer(std::function<cudaError_t(cudaStream_t)> release) noexcept = 0;
  /// Fails the job.
  virtual Answer refuse(const char* why) noexcept = 0;

  /// Whether the module has yet to ask for the error of a call that was recorded.
  bool awaitsErrorCheck = false;
};

}  // namespace convoy::cuda
