/// HDF5's filters shuffle, deflate and Fletcher-32, for use outside the library and so on many
/// threads at once. A shuffled chunk holds the first bytes of all its values, then all second
/// bytes, and so on.
#pragma once

#include <array>
#include <span>

#include "hdf5/buffer_pool.hpp"

namespace convoy::hdf5 {

/// A chunk as the file holds it.
struct StoredChunk {
  Buffer bytes;
  std::size_t size;
};

/// The bytes that follow a chunk.
using Checksum = std::array<std::byte, 4>;
Checksum checksumOf(std::span<const std::byte> bytes);
/// Throws an `Error` unless they agree.
void verifyChecksum(std::span<const std::byte> bytes, const Checksum& stored);

/// `width` is the bytes of a value, and `level` is gzip's.
StoredChunk shuffleAndDeflate(std::span<const std::byte> values, int width, int level,
                              const BufferPool& pool);

/// Throws an `Error` unless the stored chunk is sound, and fills `chunk` exactly.
void inflateChunk(const StoredChunk& stored, std::span<std::byte> chunk);

/// Copies `count` values, from the value `first` on, out of a whole shuffled chunk.
void unshuffle(std::span<const std::byte> chunk, int width, std::size_t first, std::size_t count,
               std::byte* values);

}  // namespace convoy::hdf5
