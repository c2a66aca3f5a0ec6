#include "config/column_matching.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/text.hpp"

namespace convoy::detail {

ColumnMatch matchColumns(const Schema& wanted, const Schema& given) {
  ColumnMatch match;
  std::vector<std::string> missing;
  for (const Column& column : wanted.columns()) {
    const Column* found = given.find(column.name);
    if (const auto why = given.notes().unreadable.find(column.name);
        why != given.notes().unreadable.end()) {
      match.mismatches.push_back(fmt::format("has no column '{}': {}", column.name, why->second));
      continue;
    }
    if (found == nullptr) {
      (column.notes.optional ? match.absent : missing).push_back(column.name);
      continue;
    }
    const bool real = found->type == ColumnType::Float || found->type == ColumnType::Double;
    if (real && found->type != column.type && column.type != ColumnType::Double) {
      match.mismatches.push_back(fmt::format("has column '{}' as {}, which {} cannot hold exactly",
                                             column.name, typeName(found->type),
                                             typeName(column.type)));
    }
    // A column that names no unit is taken to have the other's.
    const std::string &unit = found->notes.unit, &wantedUnit = column.notes.unit;
    if (!unit.empty() && !wantedUnit.empty() && unit != wantedUnit) {
      match.mismatches.push_back(
          fmt::format("has column '{}' in {} and not in {}", column.name, unit, wantedUnit));
    }
  }
  // A table that has none of the columns is the wrong one, even if all of them are optional.
  if (match.absent.size() == wanted.columns().size()) missing = std::move(match.absent);
  if (missing.empty()) return match;
  std::vector<std::string> all, spare;
  for (const Column& column : given.columns()) {
    all.push_back(column.name);
    if (wanted.find(column.name) == nullptr) spare.push_back(column.name);
  }
  const std::string guess = nearMiss(missing.back(), spare);
  match.mismatches.push_back(
      fmt::format("has no column '{}'{}", fmt::join(missing, "' or '"),
                  guess.empty() ? "; its columns are " + listNames(all) : guess));
  return match;
}

}  // namespace convoy::detail
