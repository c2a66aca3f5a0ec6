#include <algorithm>
#include <array>
#include <bit>
#include <fmt/format.h>
#include <numeric>

#include <convoy/detail/scope.hpp>

#include "base/text.hpp"

namespace convoy {

std::string_view typeName(ColumnType type) {
  constexpr std::array names{"bool",   "int8",  "uint8",  "int16", "uint16", "int32",
                             "uint32", "int64", "uint64", "float", "double"};
  return names.at(static_cast<std::size_t>(type));
}

Schema::Schema(std::string name, std::vector<Column> columns, TableNotes notes)
    : name_(std::move(name)),
      columns_(std::move(columns)),
      notes_(std::move(notes)),
      byName_(columns_.size()) {
  detail::Widths widths;
  for (const Column& column : columns_) widths = widths.plus(widthOf(column.type), 1);
  rowBytes_ = widths.bytes();
  detail::ColumnOffsets offsets(widths);
  for (const Column& column : columns_)
    places_.push_back({offsets.next(widthOf(column.type), 1), column.type});
  std::iota(byName_.begin(), byName_.end(), 0);
  std::ranges::stable_sort(byName_, {}, [&](int index) -> auto& { return columns_[index].name; });
}

Schema Schema::convoyDeclare(std::string name, std::vector<Column> declared,
                             const std::vector<int>& lengths) {
  std::vector<Column> columns;
  detail::Widths widths;
  for (std::size_t index = 0; index < declared.size(); ++index) {
    const Column& column = declared[index];
    widths = widths.plus(widthOf(column.type), std::max(lengths[index], 1));
    if (lengths[index] == 0) columns.push_back(column);
    for (int element = 0; element < lengths[index]; ++element)
      columns.push_back({fmt::format("{}_{}", column.name, element), column.type, column.notes});
  }
  Schema schema(std::move(name), std::move(columns));
  for (const Column& column : schema.columns_) {
    if (schema.find(column.name) != &column)
      throw Error(fmt::format("table {} has the column {} twice, once as an element of an array",
                              schema.name_, column.name));
  }
  if (schema.columns_.size() == declared.size()) return schema;

  schema.flat_ = std::make_shared<const Schema>(schema);
  schema.places_.clear();
  detail::ColumnOffsets offsets(widths);
  for (std::size_t index = 0; index < declared.size(); ++index) {
    const ColumnType type = declared[index].type;
    const auto elements = static_cast<std::uint16_t>(std::max(lengths[index], 1));
    const int offset = offsets.next(widthOf(type), elements);
    for (std::uint16_t element = 0; element < elements; ++element)
      schema.places_.push_back({offset, type, element, elements});
  }
  return schema;
}

const Column* Schema::find(std::string_view name) const {
  const auto nameOf = [&](int index) -> std::string_view { return columns_[index].name; };
  const auto found = std::ranges::lower_bound(byName_, name, {}, nameOf);
  return found != byName_.end() && nameOf(*found) == name ? &columns_[*found] : nullptr;
}

int Schema::column(std::string_view name) const {
  if (const Column* found = find(name)) return static_cast<int>(found - columns_.data());
  if (const auto why = notes_.unreadable.find(name); why != notes_.unreadable.end())
    throw Error(why->second);
  std::vector<std::string> names;
  names.reserve(columns_.size());
  for (const Column& column : columns_) names.push_back(column.name);
  const std::string guess = detail::nearMiss(name, names);
  throw Error(fmt::format("table {} has no column '{}'{} columns are {}", name_, name,
                          guess.empty() ? "; its" : guess + " Its", detail::listNames(names)));
}

bool Schema::operator==(const Schema& other) const {
  return name_ == other.name_ &&
         std::ranges::equal(columns_, other.columns_, [](const Column& a, const Column& b) {
           return a.name == b.name && a.type == b.type;
         });
}

void Schema::convoyTakeOffsets(const Schema& whole) {
  for (std::size_t index = 0; index < columns_.size(); ++index)
    places_[index] = whole.places_[whole.column(columns_[index].name)];
}

const Schema& detail::plainSchema(int width) {
  using enum ColumnType;
  static const std::array schemas{Schema("", {}), Schema("", {{"", UInt8}}),
                                  Schema("", {{"", UInt16}}), Schema("", {{"", UInt32}}),
                                  Schema("", {{"", UInt64}})};
  return schemas.at(std::bit_width(static_cast<unsigned>(width)));
}

}  // namespace convoy
