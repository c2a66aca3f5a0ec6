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
  for (const Column& column : columns_) widths = widths.plus(widthOf(column.type));
  rowBytes_ = widths.bytes();
  detail::ColumnOffsets offsets(widths);
  for (const Column& column : columns_) offsets_.push_back(offsets.next(widthOf(column.type)));
  std::iota(byName_.begin(), byName_.end(), 0);
  std::ranges::stable_sort(byName_, {}, [&](int index) -> auto& { return columns_[index].name; });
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
    offsets_[index] = whole.offset(whole.column(columns_[index].name));
}

const Schema& detail::plainSchema(int width) {
  using enum ColumnType;
  static const std::array schemas{Schema("", {}), Schema("", {{"", UInt8}}),
                                  Schema("", {{"", UInt16}}), Schema("", {{"", UInt32}}),
                                  Schema("", {{"", UInt64}})};
  return schemas.at(std::bit_width(static_cast<unsigned>(width)));
}

}  // namespace convoy
