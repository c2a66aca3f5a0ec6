#pragma once

#include <array>
#include <map>
#include <mutex>

#include <convoy/detail/device.hpp>

namespace convoy::detail {

/// Large blocks of one device's memory, in all three spaces, under one budget. Blocks are kept for
/// reuse, since allocating is slow and freeing makes a device wait for all of its streams.
class MemoryPool final : public BlockSource {
 public:
  explicit MemoryPool(std::shared_ptr<Device> device) : device_(std::move(device)) {}
  MemoryPool(const MemoryPool&) = delete;
  MemoryPool& operator=(const MemoryPool&) = delete;
  ~MemoryPool() { trim(); }

  /// Starts a job. With `debug`, blocks have their exact size, are poisoned and are never reused.
  void configure(std::size_t budget, bool debug);
  bool debug() const { return debug_; }

  MemoryBlock take(Space space, std::size_t wanted, std::size_t needed) override;
  void give(const MemoryBlock& block) noexcept override;
  std::shared_ptr<void> keep(const void* address) override;
  std::size_t limit() const override;

  /// Frees the blocks that are not in use, and returns whether there were any.
  bool trim() noexcept;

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
