#include "plan/columns.hpp"

#include <algorithm>
#include <cstring>

namespace convoy::detail {

bool canViewAs(const Schema& stored, const Schema& wanted) {
  return std::ranges::all_of(mapColumns(stored, wanted),
                             [](const ColumnCopy& column) { return column.from == column.to; });
}

std::vector<ColumnCopy> mapColumns(const Schema& from, const Schema& to) {
  std::vector<ColumnCopy> columns;
  for (int index = 0; index < std::ssize(to.columns()); ++index) {
    const Column& wanted = to.columns()[index];
    const Column* given = &from == &to ? &wanted : from.find(wanted.name);
    columns.push_back({given != nullptr
                           ? from.convoyPlace(static_cast<int>(given - from.columns().data()))
                           : ColumnPlace{ColumnCopy::absent, wanted.type},
                       to.convoyPlace(index), nullptr});
  }
  return columns;
}

const AlarmCause* copyOnHost(std::span<const ColumnCopy> columns, const TableRef& from,
                             const TableRef& to) {
  const std::size_t rows = rowCount(from.counter, from.capacity);
  if (rows == 0) return nullptr;
  for (const ColumnCopy& column : columns) {
    const std::size_t width = widthOf(column.to.type), toStep = width * column.to.elements;
    std::byte* target = to.column(column.to);
    if (column.from.offset == ColumnCopy::absent) {
      for (std::size_t row = 0; row < rows; ++row) std::memset(target + row * toStep, 0, width);
      continue;
    }
    const std::size_t fromStep = std::size_t{column.from.elements} * widthOf(column.from.type);
    const std::byte* values = from.column(column.from);
    const bool sameType = column.from.type == column.to.type;
    if (sameType && fromStep == width && toStep == width) {
      std::memcpy(target, values, rows * width);
      continue;
    }
    for (std::size_t row = 0; row < rows; ++row, values += fromStep, target += toStep) {
      if (sameType) {
        std::memcpy(target, values, width);
      } else if (!convertValue(column, values, target)) {
        return column.misfit;
      }
    }
  }
  return nullptr;
}

}  // namespace convoy::detail
