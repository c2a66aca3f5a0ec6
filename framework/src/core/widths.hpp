#pragma once

#include <convoy/table.hpp>

namespace convoy::detail {

Widths widthsOf(const Schema& schema);

/// The size of the table's allocation. `columns` is the result of `widthsOf`.
inline std::size_t bytesOf(const TableRef& table, Widths columns) {
  return static_cast<std::size_t>(table.stride) * columns.bytes();
}

}  // namespace convoy::detail
