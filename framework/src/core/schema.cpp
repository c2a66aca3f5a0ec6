#include <algorithm>
#include <array>
#include <fmt/format.h>

#include <convoy/error.hpp>
#include <convoy/schema.hpp>

#include "core/text.hpp"
#include "core/widths.hpp"

namespace convoy {

namespace {

int widthOf(const Column& column) {
  return visit(column.type, [](auto value) { return static_cast<int>(sizeof value); });
}

}  // namespace

detail::Widths detail::widthsOf(const Schema& schema) {
  Widths widths;
  for (const Column& column : schema.columns()) widths = widths.plus(widthOf(column));
  return widths;
}

std::string_view typeName(ColumnType type) {
  constexpr std::array names{"bool",   "int8",  "uint8",  "int16", "uint16", "int32",
                             "uint32", "int64", "uint64", "float", "double"};
  return names.at(static_cast<std::size_t>(type));
}

Schema::Schema(std::string name, std::vector<Column> columns)
    : name_(std::move(name)), columns_(std::move(columns)) {
  detail::ColumnOffsets offsets(detail::widthsOf(*this));
  for (const Column& column : columns_) {
    offsets_.push_back(offsets.next(widthOf(column)));
    rowBytes_ += widthOf(column);
  }
}

int Schema::column(std::string_view name) const {
  std::vector<std::string> names;
  for (const Column& column : columns_) {
    if (column.name == name) return static_cast<int>(names.size());
    names.push_back(column.name);
  }
  throw Error(
      fmt::format("table {} has no column '{}'{}", name_, name, detail::suggestion(name, names)));
}

bool Schema::operator==(const Schema& other) const {
  return name_ == other.name_ &&
         std::ranges::equal(columns_, other.columns_, [](const Column& a, const Column& b) {
           return a.name == b.name && a.type == b.type;
         });
}

}  // namespace convoy
