#pragma once

#include <atomic>
#include <vector>

#include <convoy/detail/scope.hpp>

#include "device/memory_pool.hpp"

namespace convoy::detail {

/// Memory for one purpose in one batch. Allocating moves a pointer, and all of it is given back at
/// once. The first block is sized from earlier batches, so it is usually the only one. Not
/// thread-safe.
class Arena : public Room {
 public:
  /// Bytes an event, shared by the arenas that serve one purpose in different slots.
  using Forecast = std::atomic<double>;

  Arena() = default;
  Arena(const Arena&) = delete;
  Arena& operator=(const Arena&) = delete;
  ~Arena() { close(); }

  /// `events` is 0 to take no more memory than is asked for.
  void open(MemoryPool& pool, Space space, Forecast& forecast, int events);
  /// Aligned to 16, and never null. Throws `OutOfMemory`.
  std::byte* allocate(std::size_t bytes) { return fits(bytes) ? take(bytes) : grow(bytes); }

  /// Whether two allocations lie in one block, so that one copy can span them.
  bool sameBlock(const std::byte* a, const std::byte* b) const;
  /// Gives the memory back, and returns how much of it was used.
  std::size_t close() noexcept;

 private:
  std::byte* grow(std::size_t bytes);

  MemoryPool* pool_ = nullptr;
  Space space_ = Space::Host;
  Forecast* forecast_ = nullptr;
  int events_ = 0;
  std::vector<MemoryBlock> blocks_;
  std::size_t held_ = 0;
  std::size_t abandoned_ = 0;  ///< At the ends of all blocks but the last.
};

}  // namespace convoy::detail
