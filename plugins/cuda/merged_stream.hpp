/// Turns the calls that a module makes on `gpu.mergedStream()` into entries for the recorder.
#pragma once

#include <unordered_map>

#include "byte_kernels.hpp"
#include "decoy_stream.hpp"
#include "intercepted_calls.hpp"
#include "memory_locator.hpp"
#include "plain_kernel.hpp"

namespace convoy::cuda {

class CudaMergedStream final : public InterceptedCalls {
 public:
  /// `card` has to outlive it. `writeBytes` is that kernel, as nvcc has compiled it.
  CudaMergedStream(int ordinal, const cudaDeviceProp& card, const detail::KernelInfo& writeBytes)
      : ordinal_(ordinal),
        card_(card),
        writeBytes_(writeBytes),
        decoy_(ordinal),
        memory_(ordinal) {}

  cudaStream_t handle() const override { return decoy_.get(); }
  void open(detail::PlainCallRecorder& recorder) override;
  void close() override;

  Answer launch(cudaKernel_t kernel, const cudaLaunchConfig_t& config,
                void** arguments) noexcept override;
  Answer fill(void* target, int value, std::size_t bytes) noexcept override;
  Answer copy(void* target, const void* source, std::size_t bytes) noexcept override;
  Answer passOn(const char* call, const char* reason) noexcept override;
  Answer overtake() noexcept override;
  Answer defer(std::function<cudaError_t(cudaStream_t)> release) noexcept override;
  Answer refuse(const char* why) noexcept override;

 private:
  struct HashOfKind {
    std::size_t operator()(const LaunchKind& kind) const {
      return std::hash<cudaKernel_t>()(kind.kernel) + kind.block[0] +
             std::size_t{1031} * kind.block[1];
    }
  };

  /// Runs `handle` unless an earlier call has failed, and keeps what it throws.
  template <class Handle>
  Answer attempt(const Handle& handle) noexcept;
  Answer runNow(std::string_view call = {}, const char* reason = nullptr);
  Answer recordWrite(const ByteRange& range);
  void checkDecoy() const;

  int ordinal_;
  const cudaDeviceProp& card_;
  const detail::KernelInfo& writeBytes_;
  DecoyStream decoy_;
  MemoryLocator memory_;
  std::unordered_map<LaunchKind, PlainKernel, HashOfKind> kernels_;

  detail::PlainCallRecorder* recorder_ = nullptr;
  /// A module that waits for tasks may run another batch meanwhile.
  MergedStream* outer_ = nullptr;
  std::exception_ptr failure_;
  std::vector<std::function<cudaError_t(cudaStream_t)>> releases_;
  /// The targets of the fills and copies that are recorded, each with its event.
  std::unordered_map<const void*, int> writers_;
};

}  // namespace convoy::cuda
