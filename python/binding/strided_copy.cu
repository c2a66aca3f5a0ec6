#include <cstring>

#include "strided_copy.hpp"

namespace convoy::python {

template <class Word>
CONVOY_KERNEL void copyWords(int row, StridedCopy copy) {
  for (int element = 0; element < copy.elements; ++element) {
    const std::byte* from = copy.from + row * copy.rowStep + element * copy.elementStep;
    Word word{};
#ifdef __CUDA_ARCH__
    word = *reinterpret_cast<const Word*>(from);
#else
    std::memcpy(&word, from, sizeof word);  // A NumPy array need not be aligned.
#endif
    // To NumPy any byte but 0 is true, and C++ allows only 1.
    if (sizeof word == 1 && copy.type == ColumnType::Bool) word = word != 0 ? 1 : 0;
    reinterpret_cast<Word*>(copy.to + element * copy.columnStep)[row] = word;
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
  if (rows > 0 && copy.type != ColumnType::Bool && copy.elements == 1 &&
      copy.rowStep == widthOf(copy.type)) {
    std::memcpy(copy.to, copy.from, static_cast<std::size_t>(rows) * widthOf(copy.type));
    return;
  }
  visitWidth(widthOf(copy.type), [copy, rows]<class Word>(Word) {
    for (int row = 0; row < rows; ++row) copyWords<Word>(row, copy);
  });
}

void copyOnDevice(const StridedCopy& copy, int rows, BatchContext& gpu) {
  visitWidth(widthOf(copy.type),
             [&]<class Word>(Word) { gpu.forEach<copyWords<Word>>(rows, copy); });
}

}  // namespace convoy::python
