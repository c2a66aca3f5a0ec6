/// Pinned memory that is quick to get. cudaHostAlloc clears its pages under the driver's lock,
/// which holds up every launch for a second a gigabyte. Here only the registering does, for a tenth
/// of that.
#pragma once

#include <cstdlib>
#include <cstring>
#include <memory>
#include <sys/mman.h>
#include <unistd.h>

#include "status.hpp"

namespace convoy::cuda {

/// False if there is no memory left. Throws for any other failure.
inline bool succeeded(cudaError_t allocation) {
  if (allocation == cudaErrorMemoryAllocation) {
    cudaGetLastError();
    return false;
  }
  check(allocation, "an allocation");
  return true;
}

inline void* allocateRegistered(std::size_t bytes) {
  constexpr std::size_t hugePage = 2 << 20;
  const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  // Whole pages, since two registrations cannot share one.
  bytes = (bytes + page - 1) / page * page;
  void* pages = nullptr;
  if (posix_memalign(&pages, bytes < hugePage ? page : hugePage, bytes) != 0) return nullptr;
  std::unique_ptr<void, void (*)(void*)> memory(pages, std::free);
  madvise(pages, bytes, MADV_HUGEPAGE);
  std::memset(pages, 0, bytes);
  return succeeded(
             cudaHostRegister(pages, bytes, cudaHostRegisterPortable | cudaHostRegisterMapped))
             ? memory.release()
             : nullptr;
}

inline void freeRegistered(void* memory) noexcept {
  release(cudaHostUnregister(memory));
  std::free(memory);
}

}  // namespace convoy::cuda
