#pragma once

#include <convoy/schema.hpp>

namespace convoy::detail {

struct ColumnMatch {
  /// Each continues "the table ...", as "has no column 'pt'" does. If there are any, it cannot be
  /// read.
  std::vector<std::string> mismatches;
  /// The optional columns that the table lacks, and that are read as zeros.
  std::vector<std::string> absent;
};

/// Says whether a reader of `wanted` can read a table of `given`. Columns match by name. A float
/// converts to a double. An integer converts to any type, and each value is checked when it is
/// read.
ColumnMatch matchColumns(const Schema& wanted, const Schema& given);

}  // namespace convoy::detail
