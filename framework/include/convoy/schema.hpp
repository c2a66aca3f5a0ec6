/// The run-time description of a table type, for modules that work on anyone's table.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace convoy {

enum class ColumnType : std::uint8_t {
  Bool,
  Int8,
  UInt8,
  Int16,
  UInt16,
  Int32,
  UInt32,
  Int64,
  UInt64,
  Float,
  Double
};

/// Calls `visitor(T{})` with the C++ type that `type` stands for.
template <class Visitor>
constexpr decltype(auto) visit(ColumnType type, const Visitor& visitor) {
  switch (type) {
    case ColumnType::Bool: return visitor(bool{});
    case ColumnType::Int8: return visitor(std::int8_t{});
    case ColumnType::UInt8: return visitor(std::uint8_t{});
    case ColumnType::Int16: return visitor(std::int16_t{});
    case ColumnType::UInt16: return visitor(std::uint16_t{});
    case ColumnType::Int32: return visitor(std::int32_t{});
    case ColumnType::UInt32: return visitor(std::uint32_t{});
    case ColumnType::Int64: return visitor(std::int64_t{});
    case ColumnType::UInt64: return visitor(std::uint64_t{});
    case ColumnType::Float: return visitor(float{});
    case ColumnType::Double: break;
  }
  return visitor(double{});
}

template <class T>
consteval ColumnType columnTypeOf() {
  using enum ColumnType;
  constexpr bool sign = std::is_signed_v<T>;
  if (std::is_same_v<T, bool>) return Bool;
  if (std::is_floating_point_v<T>) return sizeof(T) == 4 ? Float : Double;
  if (sizeof(T) == 1) return sign ? Int8 : UInt8;
  if (sizeof(T) == 2) return sign ? Int16 : UInt16;
  if (sizeof(T) == 4) return sign ? Int32 : UInt32;
  return sign ? Int64 : UInt64;
}

/// The bytes of one value.
constexpr int widthOf(ColumnType type) {
  return visit(type, [](auto value) { return static_cast<int>(sizeof value); });
}

/// "int32", "double" and so on.
std::string_view typeName(ColumnType type);

/// What a column may say of itself after its name, in this order.
struct ColumnNotes {
  std::string unit{};
  std::string title{};    ///< For the axis of a plot.
  bool optional = false;  ///< An input file may lack the column, which is then zero.
  /// Set if an expression has worked it out from the event's weight: the power of the weight in it.
  std::optional<int> convoyWeightPower{};
};

struct Column {
  std::string name;
  ColumnType type;
  ColumnNotes notes{};
};

/// What a source may say of a table whose columns it takes from a file.
struct TableNotes {
  bool oneRow = false;  ///< In every event, so that a writer can store the columns as scalars.
  /// The columns that are left out, each with what to tell a user who asks for it.
  std::map<std::string, std::string, std::less<>> unreadable{};
};

namespace detail {

/// Where a column's values lie in a table. The elements of an array are columns of their own, whose
/// values take turns in memory.
struct ColumnPlace {
  int offset;  ///< The bytes of a row that lie before the column, or before its array.
  ColumnType type;
  std::uint16_t element = 0, elements = 1;

  bool operator==(const ColumnPlace&) const = default;
};

}  // namespace detail

/// A list of columns of numbers. An enum is its underlying integer here, and an array `cov` is the
/// columns `cov_0`, `cov_1` and so on.
class Schema {
 public:
  Schema(std::string name, std::vector<Column> columns, TableNotes notes = {});

  const std::string& name() const { return name_; }
  const std::vector<Column>& columns() const { return columns_; }
  const TableNotes& notes() const { return notes_; }
  /// The index of the column of that name. Throws an `Error` that lists the names if there is none.
  int column(std::string_view name) const;
  /// The column of that name, or null.
  const Column* find(std::string_view name) const;
  int rowBytes() const { return rowBytes_; }
  /// The bytes of a row that lie in memory before this column.
  int offset(int column) const { return places_[column].offset; }

  /// True for the same name, column names and column types.
  bool operator==(const Schema& other) const;

  /// Makes this the schema of some columns of `whole`, as they lie in a table of that.
  void convoyTakeOffsets(const Schema& whole);
  const detail::ColumnPlace& convoyPlace(int column) const { return places_[column]; }
  /// The schema of a `CONVOY_TABLE`, given the length of each array, and 0 for any other column.
  [[gnu::cold]] static Schema convoyDeclare(std::string name, std::vector<Column> declared,
                                            const std::vector<int>& lengths);
  /// The same columns with the values of each side by side, as an `AnyTable` has them. It is this
  /// very schema unless there are arrays.
  const Schema& convoyFlat() const { return flat_ != nullptr ? *flat_ : *this; }

 private:
  std::string name_;
  std::vector<Column> columns_;
  TableNotes notes_;
  std::vector<detail::ColumnPlace> places_;
  std::vector<int> byName_;  ///< The indices of the columns, sorted by their names.
  int rowBytes_ = 0;
  std::shared_ptr<const Schema> flat_;
};

namespace detail {

/// "{channel: 7, cov: [1, 0.5]}", from the address of each declared column's value.
std::string formatRow(const Schema& schema, std::initializer_list<const void*> values);

}  // namespace detail

}  // namespace convoy
