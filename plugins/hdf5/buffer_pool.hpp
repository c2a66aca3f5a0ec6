#pragma once

#include <bit>
#include <cstddef>
#include <map>
#include <memory>
#include <mutex>
#include <vector>

namespace convoy::hdf5 {

/// Bytes that go back to their pool with the last copy of this pointer.
using Buffer = std::shared_ptr<std::byte>;

/// Reuses the memory of chunks, which the system would otherwise map and clear for each one. Any
/// thread may use it, copies of a pool share their memory, and a buffer may outlive its pool.
class BufferPool {
 public:
  /// The bytes are uninitialised.
  Buffer take(std::size_t bytes) const {
    const std::size_t size = std::bit_ceil(bytes);
    return {spares_->take(size).release(),
            [spares = spares_, size](std::byte* block) { spares->keep(size, Block(block)); }};
  }

 private:
  // NOLINTNEXTLINE(modernize-avoid-c-arrays): a vector would touch every page
  using Bytes = std::byte[];
  using Block = std::unique_ptr<Bytes>;

  class Spares {
   public:
    Block take(std::size_t size) {
      const std::scoped_lock lock(mutex_);
      std::vector<Block>& blocks = bySize_[size];
      if (blocks.empty()) return std::make_unique_for_overwrite<Bytes>(size);
      Block block = std::move(blocks.back());
      blocks.pop_back();
      return block;
    }
    void keep(std::size_t size, Block block) {
      const std::scoped_lock lock(mutex_);
      bySize_[size].push_back(std::move(block));
    }

   private:
    std::mutex mutex_;
    std::map<std::size_t, std::vector<Block>> bySize_;
  };

  std::shared_ptr<Spares> spares_ = std::make_shared<Spares>();
};

}  // namespace convoy::hdf5
