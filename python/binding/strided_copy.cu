#include <array>
#include <cstring>

#include "strided_copy.hpp"

namespace convoy::python {

template <class Word>
CONVOY_KERNEL Word wordAt(const std::byte* from, ColumnType type) {
  Word word{};
#ifdef __CUDA_ARCH__
  word = *reinterpret_cast<const Word*>(from);
#else
  std::memcpy(&word, from, sizeof word);  // A NumPy array need not be aligned.
#endif
  // To NumPy any byte but 0 is true, and C++ allows only 1.
  if (sizeof word == 1 && type == ColumnType::Bool) word = word != 0 ? 1 : 0;
  return word;
}

template <class Word>
CONVOY_KERNEL void copyWords(int row, StridedCopy copy) {
  for (int element = 0; element < copy.elements; ++element) {
    reinterpret_cast<Word*>(copy.to + element * copy.columnStep)[row] =
        wordAt<Word>(copy.from + row * copy.rowStep + element * copy.elementStep, copy.type);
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

template <class Word, int Rows>
void copyRows(const StridedCopy& column, int first) {
  std::array<Word, Rows> words{};
  for (int row = 0; row < Rows; ++row)
    words[row] = wordAt<Word>(column.from + (first + row) * column.rowStep, column.type);
  std::memcpy(column.to + first * sizeof(Word), words.data(), sizeof words);
}

/// The columns have one element each, and take `Rows` rows in turn.
template <int Rows>
void copyInTurn(const std::vector<StridedCopy>& columns, int first, int end) {
  std::vector<void (*)(const StridedCopy&, int)> copiers;
  for (const StridedCopy& column : columns)
    visitWidth(widthOf(column.type),
               [&]<class Word>(Word) { copiers.push_back(copyRows<Word, Rows>); });
  for (; first < end; first += Rows) {
    for (std::size_t index = 0; index < columns.size(); ++index)
      copiers[index](columns[index], first);
  }
}

}  // namespace

// The columns may lie among each other. If all move on by a few rows at a time, each line of the
// cache is loaded once, and the CPU can fetch ahead in all of them.
void copyOnHost(std::span<const StridedCopy> copies, int rows) {
  std::vector<StridedCopy> strided;
  for (const StridedCopy& copy : copies) {
    for (int element = 0; element < copy.elements && rows > 0; ++element) {
      const StridedCopy column{copy.from + element * copy.elementStep,
                               copy.to + element * copy.columnStep, copy.type, copy.rowStep};
      if (column.type != ColumnType::Bool && column.rowStep == widthOf(column.type)) {
        std::memcpy(column.to, column.from, rows * column.rowStep);
      } else {
        strided.push_back(column);
      }
    }
  }
  if (strided.empty()) return;
  constexpr int few = 16;
  copyInTurn<few>(strided, 0, rows / few * few);
  copyInTurn<1>(strided, rows / few * few, rows);
}

void copyOnDevice(const StridedCopy& copy, int rows, BatchContext& gpu) {
  visitWidth(widthOf(copy.type),
             [&]<class Word>(Word) { gpu.forEach<copyWords<Word>>(rows, copy); });
}

}  // namespace convoy::python
