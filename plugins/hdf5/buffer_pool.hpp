#pragma once

#include <array>
#include <bit>
#include <cstddef>

#include "io/pool.hpp"

namespace convoy::hdf5 {

/// Bytes that go back to their pool with the last copy of this pointer.
using Buffer = std::shared_ptr<std::byte>;

/// A `Pool` of bytes for each power of two.
class BufferPool {
 public:
  /// The bytes are uninitialised.
  Buffer take(std::size_t bytes) const {
    const std::size_t size = std::bit_ceil(bytes);
    const std::shared_ptr<Block> block = (*bySize_)[std::countr_zero(size)].take();
    if (*block == nullptr) *block = std::make_unique_for_overwrite<Bytes>(size);
    return {block, block->get()};
  }

 private:
  // NOLINTNEXTLINE(modernize-avoid-c-arrays): a vector would touch every page
  using Bytes = std::byte[];
  using Block = std::unique_ptr<Bytes>;
  using Pools = std::array<io::Pool<Block>, 64>;

  std::shared_ptr<const Pools> bySize_ = std::make_shared<Pools>();
};

}  // namespace convoy::hdf5
