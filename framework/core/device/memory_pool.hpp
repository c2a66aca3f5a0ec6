#pragma once

#include <array>
#include <map>
#include <mutex>

#include <convoy/detail/device.hpp>

namespace convoy::detail {

class OutOfMemory : public Error {
 public:
  using Error::Error;
};

struct MemoryBlock {
  std::byte* data = nullptr;
  std::size_t bytes = 0;
  Space space = Space::Host;
};

/// Large blocks of one device's memory, in all three spaces, under one budget. Blocks are kept for
/// reuse, since allocating is slow and freeing makes a card wait for all of its streams.
class MemoryPool {
 public:
  explicit MemoryPool(std::shared_ptr<Device> device) : device_(std::move(device)) {}
  MemoryPool(const MemoryPool&) = delete;
  MemoryPool& operator=(const MemoryPool&) = delete;
  ~MemoryPool() { trim(); }

  /// Starts a job. With `debug`, blocks have their exact size, are poisoned and are never reused.
  void configure(std::size_t budget, bool debug);
  bool debug() const { return debug_; }

  /// About `wanted` bytes if there is room, and at least `needed`. If 0 are wanted, a new block has
  /// exactly what is needed. Throws `OutOfMemory`.
  MemoryBlock take(Space space, std::size_t wanted, std::size_t needed);
  /// No stream may still be using the block.
  void give(const MemoryBlock& block) noexcept;
  /// The block in use that has this address leaves the pool when it is given back. It is freed once
  /// the result is gone too. That waits for a card's streams, so any of them may use it until then.
  std::shared_ptr<void> keep(const void* address);
  /// Frees the blocks that are not in use, and returns whether there were any.
  bool trim() noexcept;

  /// The budget, or less once the device itself has run out.
  std::size_t limit() const;
  std::size_t peak(Space space) const;

 private:
  static std::size_t index(Space space) { return static_cast<std::size_t>(space); }
  std::size_t total() const { return held_[0] + held_[1] + held_[2]; }
  MemoryBlock reuse(Space space, std::size_t bytes);
  MemoryBlock allocate(Space space, std::size_t bytes);
  void free(const MemoryBlock& block) noexcept;

  std::shared_ptr<Device> device_;
  bool debug_ = false;
  mutable std::mutex mutex_;
  std::size_t budget_ = 0;
  std::size_t limit_ = 0;
  std::array<std::size_t, 3> held_{};
  std::array<std::size_t, 3> peak_{};
  std::array<std::multimap<std::size_t, std::byte*>, 3> spare_;
  std::multimap<const void*, std::shared_ptr<std::shared_ptr<void>>> keepers_;  ///< By address.
};

/// A block that goes back to its pool when it is destroyed. No stream may still be using it then.
class OwnedBlock {
 public:
  OwnedBlock() = default;
  /// Throws `OutOfMemory`.
  OwnedBlock(MemoryPool& pool, Space space, std::size_t bytes)
      : pool_(&pool),
        block_(pool.take(space, bytes < 1024 ? 0 : bytes, std::max<std::size_t>(bytes, 1))) {}
  OwnedBlock(OwnedBlock&& other) noexcept { *this = std::move(other); }
  OwnedBlock& operator=(OwnedBlock&& other) noexcept {
    std::swap(pool_, other.pool_);
    std::swap(block_, other.block_);
    return *this;
  }
  ~OwnedBlock() {
    if (pool_ != nullptr) pool_->give(block_);
  }

  std::byte* data() const { return block_.data; }

 private:
  MemoryPool* pool_ = nullptr;
  MemoryBlock block_;
};

}  // namespace convoy::detail
