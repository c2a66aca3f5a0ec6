/// A module's own `__global__` function, as the recorder sees it.
#pragma once

#include <vector>

#include "calls.hpp"
#include "twin.hpp"

namespace convoy::cuda {

/// What launches of one function must have in common to share a grid, or a place in the recorder.
struct LaunchKind {
  cudaKernel_t kernel;
  std::array<unsigned, 3> block;
  std::array<unsigned, 3> cluster{};  ///< Zeros if the launch does not ask for any.
  bool cooperative = false;

  bool operator==(const LaunchKind&) const = default;
};

/// One thread uses it at a time, and has the card selected.
class PlainKernel {
 public:
  PlainKernel(const LaunchKind& kind, const cudaDeviceProp& card);
  PlainKernel(const PlainKernel&) = delete;
  PlainKernel& operator=(const PlainKernel&) = delete;

  /// Why its launches have to run at once, after all that is recorded. Null if they need not.
  const char* whyNotRecorded() const { return whyNotRecorded_; }
  /// False for a launch that CUDA would refuse.
  bool isValid(const cudaLaunchConfig_t& config);
  void record(detail::PlainCallRecorder& recorder, const cudaLaunchConfig_t& config,
              void** arguments) const;
  /// Enqueues what the recorder has made of the launches that were given to `record`.
  static void launch(const detail::Launch& launch, cudaStream_t stream);

  const std::string& name() const { return name_; }

 private:
  struct Info : detail::KernelInfo {
    const PlainKernel* owner;
  };
  struct Argument {
    std::size_t offset, bytes;
  };

  void placeArguments(std::size_t count);
  /// Returns why `twin_` cannot be used, or null.
  const char* prepareTwin();
  const char* whyUnmerged(std::int64_t blocks, std::size_t sharedBytes) const;
  void launchTwin(const detail::Launch& launch, cudaStream_t stream) const;
  void launchEach(const detail::Launch& launch, cudaStream_t stream) const;

  LaunchKind kind_;
  const cudaDeviceProp& card_;
  int threads_;
  std::string name_;
  cudaFuncAttributes attributes_{};
  std::vector<Argument> arguments_;
  cudaKernel_t twin_ = nullptr;
  const char* obstacle_ = nullptr;
  const char* whyNotRecorded_ =
      "Convoy did not get its PTX; build its library with convoy_merge_launches";
  int residentBlocks_ = 0;  ///< Of the twin, on the whole card, without dynamic shared memory.
  Info merged_{}, unmerged_{};
};

}  // namespace convoy::cuda
