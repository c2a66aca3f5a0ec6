#include "cuda/streams/memory_locator.hpp"

#include <atomic>
#include <map>
#include <unordered_set>

#include "cuda/driver.hpp"
#include "cuda/streams/lifetimes.hpp"

namespace convoy::cuda {

namespace {

struct MemoryChanges {
  std::atomic<std::uint64_t> allocations = 0, releases = 0;
};

class KnownMemory {
 public:
  Location locate(const void* memory) {
    forgetWhatHasChanged();
    const auto address = reinterpret_cast<std::uintptr_t>(memory);
    if (const auto next = allocations_.lower_bound(address); next != allocations_.end()) {
      const auto& [start, whole] = *next;
      if (const std::size_t offset = address - start; offset < whole.bytes)
        return {whole.type, whole.device, whole.onGpu + offset, whole.bytes - offset};
    }
    return pageablePages_.contains(address / pageBytes) ? Location{} : ask(memory, address);
  }

 private:
  static constexpr std::size_t pageBytes = 4096, mostPages = 1 << 16;

  void forgetWhatHasChanged() {
    const auto& changes = forever<MemoryChanges>();
    if (const std::uint64_t now = changes.releases; std::exchange(seenReleases_, now) != now)
      allocations_.clear();
    if (const std::uint64_t now = changes.allocations;
        std::exchange(seenAllocations_, now) != now || pageablePages_.size() > mostPages)
      pageablePages_.clear();
  }

  Location ask(const void* memory, std::uintptr_t address) {
    cudaPointerAttributes found{};
    check(cudaPointerGetAttributes(&found, memory), "cudaPointerGetAttributes");
    Location location{found.type, found.device, static_cast<std::byte*>(found.devicePointer)};
    if (location.isPageable()) {
      pageablePages_.insert(address / pageBytes);
      return {};
    }
    CUdeviceptr start = 0;
    std::size_t bytes = 0;
    std::array asked{CU_POINTER_ATTRIBUTE_RANGE_START_ADDR, CU_POINTER_ATTRIBUTE_RANGE_SIZE};
    std::array<void*, 2> answers{&start, &bytes};
    const cudaError_t status =
        CONVOY_DRIVER_CALL(cuPointerGetAttributes, 2, asked.data(), answers.data(), address);
    if (status != cudaSuccess || address - start >= bytes || location.onGpu == nullptr)
      return location;
    allocations_[start] = {found.type, found.device, location.onGpu - (address - start), bytes};
    location.bytes = bytes - (address - start);
    return location;
  }

  std::map<std::uintptr_t, Location, std::greater<>> allocations_;  ///< By their starts.
  std::unordered_set<std::uintptr_t> pageablePages_;
  std::uint64_t seenAllocations_ = 0, seenReleases_ = 0;
};

}  // namespace

Location locate(const void* memory) {
  thread_local KnownMemory known;
  return known.locate(memory);
}

void noteAllocation() { ++forever<MemoryChanges>().allocations; }
void noteRelease() { ++forever<MemoryChanges>().releases; }

}  // namespace convoy::cuda
