#pragma once

#include "csv/rows.hpp"

namespace convoy::csv {

/// The parameters that say which table type a file's columns fill.
struct Layout {
  explicit Layout(Module* owner);

  /// Declares the output, and returns its columns under their names in the file.
  std::vector<Column> configure(const std::function<const Schema*(const std::string&)>& tableType);

  Module* owner;
  std::optional<Output<AnyTable>> output;
  Parameter<std::string> table;
  Parameter<std::map<std::string, std::string>> columns;
  Parameter<std::vector<std::string>> header;
  Choice<Decimal> decimal;
};

/// Fills `table` from rows that have a word for each of its columns.
void fillTable(const AnyTable::View& table, std::span<const Word> rows);

}  // namespace convoy::csv
