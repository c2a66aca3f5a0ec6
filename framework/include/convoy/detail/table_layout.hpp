/// How a table lies in memory: one allocation, a column after another, the widest types first so
/// that every column is aligned without padding. An allocation holds the table of one event, or
/// those of a whole batch, in which case each event's table is a slice of its rows.
#pragma once

#include <cstddef>

#include <convoy/detail/column_traits.hpp>
#include <convoy/kernel.hpp>
#include <convoy/schema.hpp>

namespace convoy::detail {

/// The row count of a table that a kernel fills. It may exceed the capacity; readers clamp it.
struct Counter {
  int rows;
  Alarm overflow;
};

struct TableRef {
  std::byte* data = nullptr;   ///< The start of the allocation.
  Counter* counter = nullptr;  ///< Null if the table has exactly `capacity` rows.
  int capacity = 0;
  int stride = 0;  ///< The rows of the allocation. A table that is appended to has a spare one.
  int first = 0;   ///< The row of the allocation at which this table begins.

  /// A plain copy of one that was just made would go through memory in wider words, for which the
  /// CPU has to wait until all earlier stores are done.
  CONVOY_KERNEL TableRef copy() const { return {data, counter, capacity, stride, first}; }

  /// The first value of a column, given the bytes that a row has before it and its own width.
  CONVOY_KERNEL std::byte* column(int offset, int width) const {
    return data + static_cast<std::size_t>(stride) * offset +
           static_cast<std::size_t>(first) * width;
  }
  CONVOY_KERNEL std::byte* column(const ColumnPlace& place) const {
    const int width = widthOf(place.type);
    return column(place.offset, width * place.elements) +
           static_cast<std::size_t>(place.element) * width;
  }
};

CONVOY_KERNEL int rowCount(const Counter* counter, int capacity) {
  return counter != nullptr && counter->rows < capacity ? counter->rows : capacity;
}

/// How many numbers a row has of each width in bytes.
struct Widths {
  int of8 = 0, of4 = 0, of2 = 0, of1 = 0;

  CONVOY_KERNEL int bytes() const { return 8 * of8 + 4 * of4 + 2 * of2 + of1; }
  CONVOY_KERNEL Widths plus(std::size_t width, int numbers) const {
    return {of8 + (width == 8 ? numbers : 0), of4 + (width == 4 ? numbers : 0),
            of2 + (width == 2 ? numbers : 0), of1 + (width == 1 ? numbers : 0)};
  }
};

/// Gives each column's offset within a row, when asked in the order of declaration.
class ColumnOffsets {
 public:
  CONVOY_KERNEL explicit ColumnOffsets(Widths widths)
      : next4_(8 * widths.of8), next2_(next4_ + 4 * widths.of4), next1_(next2_ + 2 * widths.of2) {}

  CONVOY_KERNEL int next(int width, int numbers) {
    const int bytes = width * numbers;
    if (width == 8) return (next8_ += bytes) - bytes;
    if (width == 4) return (next4_ += bytes) - bytes;
    if (width == 2) return (next2_ += bytes) - bytes;
    return (next1_ += bytes) - bytes;
  }

  template <class T>
  CONVOY_KERNEL T* next(const TableRef& table) {
    const int offset = next(sizeof(typename ColumnTraits<T>::Number), ColumnTraits<T>::numbers);
    return reinterpret_cast<T*>(table.column(offset, sizeof(T)));
  }

 private:
  int next8_ = 0, next4_, next2_, next1_;
};

/// The base of every view.
struct Rows {
  TableRef convoyRef;

  CONVOY_KERNEL int size() const { return rowCount(convoyRef.counter, convoyRef.capacity); }
  CONVOY_KERNEL int capacity() const { return convoyRef.capacity; }
};

template <class View>
struct Appendable : View {
  /// Adds a row and returns its index. Threads get their rows in no fixed order. Past the capacity
  /// the event fails, and the index is that of a spare row.
  CONVOY_KERNEL int append() const {
    const TableRef& table = this->convoyRef;
    const int row = atomicAdd(table.counter->rows, 1);
    if (row < table.capacity) return row;
    if (row == table.capacity) table.counter->overflow.raise();
    atomicMin(table.counter->rows, table.capacity + 1);  // The count must never wrap round.
    return table.capacity;
  }

  /// Sets the row count, from one thread. Outside [0, capacity] the event fails.
  CONVOY_KERNEL void resize(int rows) const {
    const TableRef& table = this->convoyRef;
    const bool fits = rows >= 0 && rows <= table.capacity;
    if (!fits) table.counter->overflow.raise();
    table.counter->rows = fits ? rows : 0;
  }
};

}  // namespace convoy::detail

// Applies `macro` to each parenthesised argument, for up to 86 of them.
#define CONVOY_DETAIL_EACH(macro, ...) \
  CONVOY_DETAIL_SCAN64(CONVOY_DETAIL_STEP(macro, __VA_ARGS__, ))
#define CONVOY_DETAIL_STEP(macro, first, ...) \
  macro first __VA_OPT__(CONVOY_DETAIL_AGAIN CONVOY_DETAIL_CALL(macro, __VA_ARGS__))
#define CONVOY_DETAIL_AGAIN() CONVOY_DETAIL_STEP
#define CONVOY_DETAIL_CALL ()
#define CONVOY_DETAIL_SCAN64(...) \
  CONVOY_DETAIL_SCAN16(           \
      CONVOY_DETAIL_SCAN16(CONVOY_DETAIL_SCAN16(CONVOY_DETAIL_SCAN16(__VA_ARGS__))))
#define CONVOY_DETAIL_SCAN16(...) \
  CONVOY_DETAIL_SCAN4(CONVOY_DETAIL_SCAN4(CONVOY_DETAIL_SCAN4(CONVOY_DETAIL_SCAN4(__VA_ARGS__))))
#define CONVOY_DETAIL_SCAN4(...) \
  CONVOY_DETAIL_SCAN(CONVOY_DETAIL_SCAN(CONVOY_DETAIL_SCAN(CONVOY_DETAIL_SCAN(__VA_ARGS__))))
#define CONVOY_DETAIL_SCAN(...) __VA_ARGS__

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and member names
#define CONVOY_DETAIL_CHECK(T, name, ...)                                                  \
  static_assert(::convoy::detail::isWholeType(#T),                                         \
                "a column's type cannot have a comma; give it a name first, as in: using " \
                "Covariance = std::array<float, 15>");                                     \
  static_assert(::convoy::detail::isColumn<T>,                                             \
                "column " #name " cannot be a " #T                                         \
                ": a column holds bool, integers, enums, float "                           \
                "or double, or an std::array of 1 to 4096 of them");
#define CONVOY_DETAIL_VALUE(T, name, ...) ::convoy::detail::Cell<T> name;
#define CONVOY_DETAIL_POINTER(T, name, ...) ::convoy::detail::Cell<T>* name;
#define CONVOY_DETAIL_CONST_POINTER(T, name, ...) const ::convoy::detail::Cell<T>* name;
#define CONVOY_DETAIL_LOAD(T, name, ...) name[convoyRow],
#define CONVOY_DETAIL_STORE(T, name, ...) name[convoyRow] = convoyValues.name;
#define CONVOY_DETAIL_ADDRESS(T, name, ...) &convoyValues.name,
#define CONVOY_DETAIL_WIDTH(T, name, ...)                         \
  .plus(sizeof(typename ::convoy::detail::CellTraits<T>::Number), \
        ::convoy::detail::CellTraits<T>::numbers)
#define CONVOY_DETAIL_CARVE(T, name, ...) offsets.next<::convoy::detail::Cell<T>>(table),
#define CONVOY_DETAIL_COLUMN(T, name, ...)                                     \
  {#name,                                                                      \
   ::convoy::columnTypeOf<typename ::convoy::detail::CellTraits<T>::Number>(), \
   {__VA_ARGS__}},
#define CONVOY_DETAIL_LENGTH(T, name, ...) \
  ::convoy::detail::CellTraits<T>::isArray ? int{::convoy::detail::CellTraits<T>::numbers} : 0,
// NOLINTEND(bugprone-macro-parentheses)
