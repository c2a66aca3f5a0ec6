#include "hdf5/filters.hpp"

#include <isa-l/igzip_lib.h>
#include <zlib.h>

#include <convoy/error.hpp>

namespace convoy::hdf5 {

namespace {

/// Calls `loop` with the width as a constant, so that the compiler unrolls the loop over a value.
template <class Loop>
void withWidth(int width, const Loop& loop) {
  switch (width) {
    case 1: return loop(std::integral_constant<std::size_t, 1>{});
    case 2: return loop(std::integral_constant<std::size_t, 2>{});
    case 4: return loop(std::integral_constant<std::size_t, 4>{});
    default: return loop(std::integral_constant<std::size_t, 8>{});
  }
}

template <std::size_t Width>
void shuffleValues(const std::byte* __restrict values, std::size_t count,
                   std::byte* __restrict chunk) {
  for (std::size_t byte = 0; byte < Width; ++byte) {
    for (std::size_t value = 0; value < count; ++value)
      chunk[byte * count + value] = values[value * Width + byte];
  }
}

template <std::size_t Width>
void unshuffleValues(const std::byte* __restrict firstBytes, std::size_t stride, std::size_t count,
                     std::byte* __restrict values) {
  for (std::size_t value = 0; value < count; ++value) {
    for (std::size_t byte = 0; byte < Width; ++byte)
      values[value * Width + byte] = firstBytes[byte * stride + value];
  }
}

}  // namespace

StoredChunk shuffleAndDeflate(std::span<const std::byte> values, int width, int level,
                              const BufferPool& pool) {
  const Buffer shuffled = pool.take(values.size());
  withWidth(width, [&](auto bytes) {
    shuffleValues<bytes>(values.data(), values.size() / bytes, shuffled.get());
  });
  uLongf size = compressBound(values.size());
  Buffer deflated = pool.take(size);
  if (const int status =
          compress2(reinterpret_cast<Bytef*>(deflated.get()), &size,
                    reinterpret_cast<const Bytef*>(shuffled.get()), values.size(), level);
      status != Z_OK) {
    throw Error(std::string("a chunk cannot be compressed: ") + zError(status));
  }
  return {std::move(deflated), size};
}

void inflateChunk(const StoredChunk& stored, std::span<std::byte> chunk) {
  const auto stream = std::make_unique_for_overwrite<inflate_state>();
  isal_inflate_init(stream.get());
  stream->crc_flag = ISAL_ZLIB;
  stream->next_in = reinterpret_cast<std::uint8_t*>(stored.bytes.get());
  stream->avail_in = stored.size;
  stream->next_out = reinterpret_cast<std::uint8_t*>(chunk.data());
  stream->avail_out = chunk.size();
  if (isal_inflate_stateless(stream.get()) != ISAL_DECOMP_OK || stream->total_out != chunk.size())
    throw Error("a compressed chunk is damaged");
}

void unshuffle(std::span<const std::byte> chunk, int width, std::size_t first, std::size_t count,
               std::byte* values) {
  withWidth(width, [&](auto bytes) {
    unshuffleValues<bytes>(chunk.data() + first, chunk.size() / bytes, count, values);
  });
}

}  // namespace convoy::hdf5
