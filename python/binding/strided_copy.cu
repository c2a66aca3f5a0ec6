#include <cstring>

#include "strided_copy.hpp"

namespace convoy::python {

template <class Word>
CONVOY_KERNEL void copyWords(int row, StridedCopy copy) {
  for (int element = 0; element < copy.elements; ++element) {
    const std::byte* from = copy.from + row * copy.rowStep + element * copy.elementStep;
    Word* to = reinterpret_cast<Word*>(copy.to + element * copy.columnStep) + row;
#ifdef __CUDA_ARCH__
    *to = *reinterpret_cast<const Word*>(from);
#else
    std::memcpy(to, from, sizeof(Word));  // A NumPy array need not be aligned.
#endif
  }
}

namespace {

template <class Visitor>
void visitWidth(int width, const Visitor& visitor) {
  switch (width) {
    case 1: return visitor(std::uint8_t{});
    case 2: return visitor(std::uint16_t{});
    case 4: return visitor(std::uint32_t{});
    default: return visitor(std::uint64_t{});
  }
}

}  // namespace

void copyOnHost(const StridedCopy& copy, int rows) {
  if (rows > 0 && copy.elements == 1 && copy.rowStep == copy.width) {
    std::memcpy(copy.to, copy.from, static_cast<std::size_t>(rows) * copy.width);
    return;
  }
  visitWidth(copy.width, [copy, rows]<class Word>(Word) {
    for (int row = 0; row < rows; ++row) copyWords<Word>(row, copy);
  });
}

void copyOnDevice(const StridedCopy& copy, int rows, BatchContext& gpu) {
  visitWidth(copy.width, [&]<class Word>(Word) { gpu.forEach<copyWords<Word>>(rows, copy); });
}

}  // namespace convoy::python
