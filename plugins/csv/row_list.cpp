#include "csv/row_list.hpp"

#include <algorithm>
#include <cstring>

namespace convoy::csv {

RowList RowList::from(std::int64_t first) const {
  RowList rest;
  for (const Stretch& stretch : stretches_) {
    const std::int64_t dropped = std::min(first, stretch.size);
    first -= dropped;
    if (dropped < stretch.size)
      rest.stretches_.push_back({stretch.parsed, stretch.first + dropped, stretch.size - dropped});
  }
  return rest;
}

void RowList::copyTo(const AnyTable::View& table, std::int64_t first,
                     std::span<const std::size_t> words) const {
  const RowList rest = from(first);
  std::int64_t filled = 0;
  for (const Stretch& stretch : rest.stretches_) {
    const std::int64_t rows = std::min(stretch.size, table.size() - filled);
    const std::size_t width = stretch.parsed->width;
    for (std::size_t column = 0; column < words.size(); ++column) {
      const Word* source = &stretch.parsed->row(stretch.first)[words[column]];
      table.visit(static_cast<int>(column), [&](auto* values) {
        for (std::int64_t row = 0; row < rows; ++row)
          std::memcpy(values + filled + row, source + row * width, sizeof *values);
      });
    }
    filled += rows;
  }
}

}  // namespace convoy::csv
