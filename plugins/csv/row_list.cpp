#include "csv/row_list.hpp"

#include <algorithm>
#include <cstring>

namespace convoy::csv {

RowList RowList::from(std::int64_t first) const {
  RowList rest;
  for (const Range& range : ranges_) {
    const std::int64_t dropped = std::min(first, range.size);
    first -= dropped;
    if (dropped < range.size)
      rest.ranges_.push_back({range.parsed, range.first + dropped, range.size - dropped});
  }
  return rest;
}

void RowList::copyTo(const AnyTable::View& table, std::int64_t first,
                     std::span<const std::size_t> words) const {
  const RowList rest = from(first);
  std::int64_t filled = 0;
  for (const Range& range : rest.ranges_) {
    const std::int64_t rows = std::min(range.size, table.size() - filled);
    const std::size_t width = range.parsed->width;
    for (std::size_t column = 0; column < words.size(); ++column) {
      const Word* source = &range.parsed->row(range.first)[words[column]];
      table.visit(static_cast<int>(column), [&](auto* values) {
        for (std::int64_t row = 0; row < rows; ++row)
          std::memcpy(values + filled + row, source + row * width, sizeof *values);
      });
    }
    filled += rows;
  }
}

}  // namespace convoy::csv
