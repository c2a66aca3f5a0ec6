#pragma once

#include "cuda/status.hpp"

namespace convoy::cuda {

/// What CUDA knows of some memory.
struct Location {
  cudaMemoryType type = cudaMemoryTypeUnregistered;
  int device = cudaInvalidDeviceId;
  std::byte* onGpu = nullptr;    ///< The address for kernels.
  std::size_t bytes = SIZE_MAX;  ///< From there to the end of the allocation, if that is known.

  bool isPageable() const { return type == cudaMemoryTypeUnregistered; }
  bool isOnHost() const { return isPageable() || type == cudaMemoryTypeHost; }
};

/// Each thread remembers the answers, since asking CUDA takes a lock that all threads share.
Location locate(const void* memory);

// Convoy and the wrappers call these after each real allocation, and before each real release.

/// Some memory that was pageable, or not mapped at all, is now CUDA's.
void noteAllocation();
void noteRelease();

}  // namespace convoy::cuda
