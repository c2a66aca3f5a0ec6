// HDF5's Fletcher-32, which takes the bytes as big-endian words of 16 bits. The library needs a
// cycle for each byte, which is longer than it takes to read a file from the system's cache.
#include <algorithm>
#include <bit>
#include <cstring>

#include <convoy/error.hpp>

#include "hdf5/filters.hpp"

namespace convoy::hdf5 {

namespace {

constexpr std::uint64_t modulus = 0xffff;
/// A row has a pair of words in each lane. No sum over this many rows overflows 32 bits.
constexpr std::size_t lanes = 16, rowBytes = 4 * lanes, mostRows = 256;
static_assert(std::endian::native == std::endian::little);

/// The sum of the words so far, and the sum of those sums. They take the words as little-endian,
/// which the end makes up for.
struct Sums {
  std::uint64_t ofWords = 0, ofSums = 0;
};

#ifdef __x86_64__
[[gnu::target_clones("avx2", "default")]]
#endif
void addRows(const std::byte* bytes, std::size_t rows, Sums& sums) {
  // Both words of a pair are added at once. The sums of the high ones let the two be told apart.
  using Half = std::uint32_t __attribute__((vector_size(rowBytes / 2)));
  struct Lanes {
    Half pairs, highs, pairSums, highSums;
  };
  std::array<Lanes, 2> halves{};
  for (std::size_t row = 0; row < rows; ++row) {
#pragma GCC unroll 2
    for (Lanes& half : halves) {
      Half pairs;
      std::memcpy(&pairs, std::exchange(bytes, bytes + sizeof pairs), sizeof pairs);
      half.pairSums += half.pairs += pairs;
      half.highSums += half.highs += pairs >> 16;
    }
  }
  // A word counts once for each word from itself to the end.
  constexpr std::uint64_t wordsInRow = 2 * lanes;
  std::uint64_t ofSums = sums.ofSums + sums.ofWords * wordsInRow * rows, place = 0;
  for (const Lanes& half : halves) {
    for (std::size_t lane = 0; lane < lanes / 2; ++lane, place += 2) {
      const std::uint64_t highs = half.highs[lane],
                          lows = half.pairs[lane] - (half.highs[lane] << 16),
                          lowSums = half.pairSums[lane] - (half.highSums[lane] << 16);
      ofSums += wordsInRow * (lowSums + half.highSums[lane]) - place * lows - (place + 1) * highs;
      sums.ofWords += lows + highs;
    }
  }
  sums.ofSums = ofSums;
}

/// The remainder as the library has it: only a sum of nothing but zeros is 0.
std::uint64_t reduce(std::uint64_t sum) { return sum == 0 ? 0 : (sum - 1) % modulus + 1; }

}  // namespace

Checksum checksumOf(std::span<const std::byte> bytes) {
  Sums sums;
  while (bytes.size() >= rowBytes) {
    const std::size_t rows = std::min(bytes.size() / rowBytes, mostRows);
    addRows(bytes.data(), rows, sums);
    sums = {reduce(sums.ofWords), reduce(sums.ofSums)};
    bytes = bytes.subspan(rows * rowBytes);
  }
  for (std::size_t at = 0; at < bytes.size(); at += 2) {
    std::uint16_t word = 0;
    std::memcpy(&word, &bytes[at], std::min<std::size_t>(2, bytes.size() - at));
    sums.ofSums += sums.ofWords += word;
  }
  // To swap the bytes of a word is to multiply it by 256, as far as the remainder goes.
  return std::bit_cast<Checksum>(
      static_cast<std::uint32_t>(reduce(sums.ofSums * 256) << 16 | reduce(sums.ofWords * 256)));
}

void verifyChecksum(std::span<const std::byte> bytes, const Checksum& stored) {
  if (checksumOf(bytes) != stored) throw Error("a chunk is damaged, as its checksum shows");
}

}  // namespace convoy::hdf5
