#pragma once

#include <atomic>
#include <deque>

#include "device/memory_pool.hpp"

namespace convoy::detail {

/// Memory for one purpose in one batch. Allocating moves a pointer, and all of it is given back at
/// once. The first block is sized from earlier batches, so it is usually the only one.
class Arena {
 public:
  /// Bytes an event, shared by the arenas that serve one purpose in different slots.
  using Forecast = std::atomic<double>;

  Arena() = default;
  Arena(const Arena&) = delete;
  Arena& operator=(const Arena&) = delete;
  ~Arena() { close(); }

  /// `events` is 0 to take no more memory than is asked for.
  void open(MemoryPool& pool, Space space, Forecast& forecast, int events);
  /// Aligned to 16, and never null. Threads may call this together. Throws `OutOfMemory`.
  std::byte* allocate(std::size_t bytes) {
    const std::size_t padded = pad(bytes);
    if (Chunk* chunk = current_.load(std::memory_order_acquire)) {
      const std::size_t offset = chunk->next.fetch_add(padded, std::memory_order_relaxed);
      if (offset + padded <= chunk->block.bytes) return chunk->block.data + offset;
    }
    return grow(bytes);
  }
  /// Whether two allocations lie in one block, so that one copy can span them.
  bool sameBlock(const std::byte* a, const std::byte* b) const;
  /// Gives the memory back, and returns how much of it was used.
  std::size_t close() noexcept;

  static std::size_t pad(std::size_t bytes) { return (bytes + 15) & ~std::size_t{15}; }

 private:
  struct Chunk {
    MemoryBlock block;
    std::atomic<std::size_t> next;
  };
  std::byte* grow(std::size_t bytes);

  MemoryPool* pool_ = nullptr;
  Space space_ = Space::Host;
  Forecast* forecast_ = nullptr;
  int events_ = 0;
  std::atomic<Chunk*> current_ = nullptr;
  std::mutex growing_;
  std::deque<Chunk> chunks_;
  std::size_t held_ = 0;
};

}  // namespace convoy::detail
