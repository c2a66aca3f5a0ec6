/// CUDA's copies and fills as kernels of a `forEach`, so that they can be merged.
#pragma once

#include <convoy/detail/own_kernels.hpp>

namespace convoy::cuda {

/// Rows of bytes. Each is worked on in the widest words that the addresses allow, and its last
/// bytes one by one.
struct ByteRange {
  std::byte* target;
  const std::byte* source;  ///< Null to fill the target with `value`.
  std::size_t width, rows;
  std::size_t targetPitch, sourcePitch;
  unsigned char value;

  ByteRange withTarget(std::byte* other, std::size_t pitch) const {
    return {other, source, width, rows, pitch, sourcePitch, value};
  }
  ByteRange withSource(const std::byte* other, std::size_t pitch) const {
    return {target, other, width, rows, targetPitch, pitch, value};
  }

  CONVOY_KERNEL int wordShift() const {
    const auto bits = reinterpret_cast<std::uintptr_t>(target) |
                      reinterpret_cast<std::uintptr_t>(source) |
                      (rows > 1 ? targetPitch | sourcePitch : 0);
    return bits % 16 == 0 ? 4 : bits % 4 == 0 ? 2 : 0;
  }
  CONVOY_KERNEL int wordsInRow() const { return static_cast<int>((width - 1) >> wordShift()) + 1; }
  std::size_t words() const { return rows * wordsInRow(); }
};

struct alignas(16) WideWord {
  std::uint32_t a, b, c, d;
};

template <class Word>
CONVOY_KERNEL void writeWord(const ByteRange& range, std::size_t row, std::size_t at,
                             Word filling) {
  *reinterpret_cast<Word*>(range.target + row * range.targetPitch + at) =
      range.source != nullptr
          ? *reinterpret_cast<const Word*>(range.source + row * range.sourcePitch + at)
          : filling;
}

CONVOY_KERNEL void writeBytes(int word, ByteRange range) {
  const int row = range.rows > 1 ? word / range.wordsInRow() : 0;
  const std::size_t bytes = std::size_t{1} << range.wordShift();
  const std::size_t start = (word - row * range.wordsInRow()) * bytes;
  const std::uint32_t four = range.value * 0x01010101U;
  if (bytes == 1 || start + bytes > range.width) {
    for (std::size_t at = start; at < start + bytes && at < range.width; ++at)
      writeWord(range, row, at, range.value);
  } else if (bytes == 4) {
    writeWord(range, row, start, four);
  } else {
    writeWord(range, row, start, WideWord{four, four, four, four});
  }
}

}  // namespace convoy::cuda
