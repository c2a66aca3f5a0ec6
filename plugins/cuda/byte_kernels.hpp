/// `cudaMemsetAsync` and `cudaMemcpyAsync` as kernels of a `forEach`, so that they can be merged.
#pragma once

#include <convoy/detail/own_kernels.hpp>

namespace convoy::cuda {

/// It is worked on in the widest words that its addresses allow, and its last bytes one by one.
struct ByteRange {
  std::byte* target;
  const std::byte* source;  ///< Null to fill the target with `value`.
  std::size_t bytes;
  unsigned char value;

  CONVOY_KERNEL std::size_t wordBytes() const {
    const auto bits =
        reinterpret_cast<std::uintptr_t>(target) | reinterpret_cast<std::uintptr_t>(source);
    return bits % 16 == 0 ? 16 : bits % 4 == 0 ? 4 : 1;
  }
  std::size_t words() const { return (bytes + wordBytes() - 1) / wordBytes(); }
};

struct alignas(16) WideWord {
  std::uint32_t a, b, c, d;
};

template <class Word>
CONVOY_KERNEL void writeWord(const ByteRange& range, std::size_t at, Word filling) {
  *reinterpret_cast<Word*>(range.target + at) =
      range.source != nullptr ? *reinterpret_cast<const Word*>(range.source + at) : filling;
}

CONVOY_KERNEL void writeBytes(int word, ByteRange range) {
  const std::size_t width = range.wordBytes(), start = word * width;
  const std::uint32_t four = range.value * 0x01010101U;
  if (width == 1 || start + width > range.bytes) {
    for (std::size_t at = start; at < start + width && at < range.bytes; ++at)
      writeWord(range, at, range.value);
  } else if (width == 4) {
    writeWord(range, start, four);
  } else {
    writeWord(range, start, WideWord{four, four, four, four});
  }
}

}  // namespace convoy::cuda
