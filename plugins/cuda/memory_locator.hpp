#pragma once

#include <map>

#include "driver.hpp"

namespace convoy::cuda {

/// Tells how the kernels of one card can reach some memory. It remembers that card's allocations,
/// since asking CUDA takes a lock that all threads share.
class MemoryLocator {
 public:
  struct Place {
    std::byte* onCard = nullptr;  ///< Null if kernels cannot reach the memory.
    bool pageable = false;
  };

  explicit MemoryLocator(int ordinal) : ordinal_(ordinal) {}

  Place locate(const void* memory) {
    const auto address = reinterpret_cast<CUdeviceptr>(memory);
    const auto known = startsByEnd_.upper_bound(address);
    if (known != startsByEnd_.end() && known->second <= address)
      return {static_cast<std::byte*>(const_cast<void*>(memory))};

    cudaPointerAttributes found{};
    check(cudaPointerGetAttributes(&found, memory), "cudaPointerGetAttributes");
    if (found.type == cudaMemoryTypeUnregistered) return {.pageable = memory != nullptr};
    if (found.type == cudaMemoryTypeDevice) {
      if (found.device != ordinal_) return {};
      CUdeviceptr start = 0;
      std::size_t bytes = 0;
      if (CONVOY_DRIVER_CALL(cuMemGetAddressRange, &start, &bytes, address) == cudaSuccess)
        startsByEnd_[start + bytes] = start;
    }
    return {static_cast<std::byte*>(found.devicePointer)};
  }

  /// To be called before any memory that was located may be freed.
  void forget() { startsByEnd_.clear(); }

 private:
  int ordinal_;
  std::map<CUdeviceptr, CUdeviceptr> startsByEnd_;
};

}  // namespace convoy::cuda
