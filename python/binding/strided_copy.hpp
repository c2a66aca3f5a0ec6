/// Copying another library's array, whatever its strides, into columns.
#pragma once

#include <convoy/event_batch.hpp>

namespace convoy::python {

/// Each of the array's `elements` a row goes to a column of its own. The steps are in bytes.
struct StridedCopy {
  const std::byte* from;
  std::byte* to;
  ColumnType type;
  std::int64_t rowStep;
  int elements = 1;
  std::int64_t elementStep = 0;
  std::int64_t columnStep = 0;
};

void copyOnHost(std::span<const StridedCopy> copies, int rows);
void copyOnDevice(const StridedCopy& copy, int rows, BatchContext& gpu);

}  // namespace convoy::python
