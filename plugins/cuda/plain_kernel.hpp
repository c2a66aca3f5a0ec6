/// A module's own `__global__` function, as the recorder sees it.
#pragma once

#include <mutex>
#include <unordered_map>
#include <vector>

#include "cuda/status.hpp"
#include "cuda/twin.hpp"
#include "cuda/wrappers/interception.hpp"

namespace convoy::cuda {

/// What launches of one function must have in common to share a grid, or a place in the recorder.
struct LaunchKind {
  static LaunchKind of(const void* function, const cudaLaunchConfig_t& config);

  const void* function;  ///< On the host, or else the kernel's handle.
  std::array<unsigned, 3> block;
  std::array<unsigned, 3> cluster{};  ///< Zeros if the launch does not ask for any.
  bool cooperative = false;
  bool hasUnknownAttribute = false;

  // The default would call memcmp for each array, in every launch.
  bool operator==(const LaunchKind& other) const {
    const auto same = [](const auto& a, const auto& b) {
      return a[0] == b[0] && a[1] == b[1] && a[2] == b[2];
    };
    return function == other.function && same(block, other.block) && same(cluster, other.cluster) &&
           cooperative == other.cooperative && hasUnknownAttribute == other.hasUnknownAttribute;
  }
  struct Hash {
    std::size_t operator()(const LaunchKind& kind) const {
      return std::hash<const void*>()(kind.function) + kind.block[0] +
             std::size_t{1031} * kind.block[1];
    }
  };
};

class GpuKernels;

/// Any thread that has the GPU selected may use it.
class PlainKernel {
 public:
  PlainKernel(const LaunchKind& kind, const WrappedLibrary& library, const GpuKernels& gpu);
  PlainKernel(const PlainKernel&) = delete;
  PlainKernel& operator=(const PlainKernel&) = delete;

  /// Why its launches have to be made for real. Null if they need not.
  const char* whyNotRecorded() const { return whyNotRecorded_; }
  bool hasTwin() const { return obstacle_ == nullptr; }
  bool mayWriteVariable() const { return mayWriteVariable_; }
  /// False for a launch that CUDA would refuse.
  bool isValid(const cudaLaunchConfig_t& config);
  void record(detail::BatchStream& batch, const cudaLaunchConfig_t& config, void** arguments) const;
  /// Enqueues what the recorder has made of the launches that were given to `record`.
  static void launch(const detail::Launch& launch, cudaStream_t stream);

  const LaunchKind& kind() const { return kind_; }
  const std::string& name() const { return name_; }

 private:
  struct Info : detail::KernelInfo {
    const PlainKernel* owner;
  };
  struct Argument {
    std::size_t offset, bytes;
  };

  void findTwins(bool libraryHasVariables);
  void placeArguments(std::size_t count);
  /// Returns why `twin_` cannot be used, or null.
  const char* prepareTwins();
  /// Returns how many blocks of it the GPU holds, which is 0 if it cannot have this block.
  int prepare(cudaKernel_t twin) const;
  void launchTwin(const detail::Launch& launch, cudaStream_t stream) const;
  /// The number of blocks for each entry if the sweeper is the better choice, or else 0.
  int sweepingBlocks(const detail::ArgumentTable& table) const;
  void launchEach(const detail::Launch& launch, cudaStream_t stream) const;

  LaunchKind kind_;
  const GpuKernels& gpu_;
  cudaKernel_t kernel_ = nullptr, twin_ = nullptr, sweeper_ = nullptr;
  int threads_, mostThreads_ = 0;
  std::atomic<std::size_t> mostSharedBytes_ = 0;
  std::string name_;
  std::vector<Argument> arguments_;
  const char* whyNotRecorded_ =
      "Convoy did not get its PTX; build its library with convoy_merge_launches";
  const char* obstacle_ = whyNotRecorded_;
  bool mayWriteVariable_ = false;
  int residentSweepers_ = 0;
  Info merged_{}, unmerged_{};
};

/// One GPU, with the plain kernels that have been launched on it. Any thread may use it.
class GpuKernels {
 public:
  /// `writeBytes` and `skipMasked` are those kernels, as nvcc has compiled them.
  GpuKernels(int ordinal, const cudaDeviceProp& properties, const detail::KernelInfo& writeBytes,
             const void* skipMasked)
      : ordinal(ordinal), properties(properties), writeBytes(writeBytes), skipMasked(skipMasked) {}

  PlainKernel& find(const LaunchKind& kind, const WrappedLibrary& library) {
    const std::scoped_lock lock(mutex_);
    return kernels_.try_emplace(kind, kind, library, *this).first->second;
  }

  const int ordinal;
  const cudaDeviceProp& properties;
  const detail::KernelInfo& writeBytes;
  const void* const skipMasked;

 private:
  std::mutex mutex_;
  std::unordered_map<LaunchKind, PlainKernel, LaunchKind::Hash> kernels_;
};

}  // namespace convoy::cuda
