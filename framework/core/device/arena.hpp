#pragma once

#include <atomic>
#include <vector>

#include <convoy/detail/scope.hpp>

#include "device/memory_pool.hpp"

namespace convoy::detail {

/// Blocks of device memory that the work recorded so far in one stream is the last to use. Later
/// work in that stream can have them at once, with no wait.
using SpareBlocks = std::vector<MemoryBlock>;

/// Memory for one purpose in one batch. Allocating moves a pointer, and all of it is given back at
/// once. The first block is sized from earlier batches, so it is usually the only one. Not
/// thread-safe.
class Arena : public BumpAllocator {
 public:
  /// Bytes an event, shared by the arenas that serve one purpose in different slots.
  using Forecast = std::atomic<double>;

  Arena() = default;
  Arena(const Arena&) = delete;
  Arena& operator=(const Arena&) = delete;
  ~Arena() { close(); }

  /// `events` is 0 to take no more memory than is asked for. `spares` are used before the pool.
  void open(MemoryPool& pool, Space space, Forecast& forecast, int events,
            SpareBlocks* spares = nullptr);
  /// Aligned to 16, and never null. Throws `OutOfMemory`.
  std::byte* allocate(std::size_t bytes) { return fits(bytes) ? take(bytes) : grow(bytes); }
  /// As `allocate`, for bytes that the whole batch shares. An arena that has no forecast yet takes
  /// any other request as the need of one event, and reserves as much for each of the others.
  std::byte* allocateForAll(std::size_t bytes);

  /// Whether two allocations lie in one block, so that one copy can span them.
  bool sameBlock(const std::byte* a, const std::byte* b) const;
  /// Gives the memory to `heir`, or else back to the pool. Returns how many bytes the arena has
  /// added to the memory that its batch uses.
  std::size_t close(SpareBlocks* heir = nullptr) noexcept;

 private:
  std::byte* grow(std::size_t bytes);
  MemoryBlock takeBlock(std::size_t wanted, std::size_t needed);

  MemoryPool* pool_ = nullptr;
  Space space_ = Space::Host;
  Forecast* forecast_ = nullptr;
  SpareBlocks* spares_ = nullptr;
  int events_ = 0;
  std::vector<MemoryBlock> blocks_;
  std::size_t held_ = 0;
  std::size_t inherited_ = 0;  ///< Of the bytes held, those that were spare.
  std::size_t abandoned_ = 0;  ///< At the ends of all blocks but the last.
};

}  // namespace convoy::detail
