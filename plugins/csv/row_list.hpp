#pragma once

#include <convoy/table.hpp>

#include "csv/row_parser.hpp"

namespace convoy::csv {

/// Rows that follow one another in the input, left where they were parsed.
class RowList {
 public:
  /// The row must be the one that follows the list's last.
  void append(const std::shared_ptr<const ParsedRows>& parsed, std::size_t row) {
    if (ranges_.empty() || ranges_.back().parsed != parsed)
      ranges_.push_back({parsed, static_cast<std::int64_t>(row), 0});
    ++ranges_.back().size;
  }

  /// The list without the rows before `first`.
  RowList from(std::int64_t first) const;
  /// Fills `table` with the rows from `first` on. `words` says which word each of its columns
  /// takes.
  void copyTo(const AnyTable::View& table, std::int64_t first,
              std::span<const std::size_t> words) const;

 private:
  struct Range {
    std::shared_ptr<const ParsedRows> parsed;
    std::int64_t first, size;
  };

  std::vector<Range> ranges_;
};

}  // namespace convoy::csv
