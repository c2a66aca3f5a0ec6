/// Which C++ types a column can have, and the numbers that they are made of.
#pragma once

#include <array>
#include <string_view>
#include <type_traits>

namespace convoy::detail {

template <class T>
struct ColumnTraits {
  using Number = T;
  static constexpr std::size_t numbers = 1;
  static constexpr bool isArray = false;
};

template <class T>
  requires std::is_enum_v<T>
struct ColumnTraits<T> : ColumnTraits<std::underlying_type_t<T>> {};

template <class T, std::size_t Length>
struct ColumnTraits<std::array<T, Length>> {
  using Number = typename ColumnTraits<T>::Number;
  static constexpr std::size_t numbers = Length * ColumnTraits<T>::numbers;
  static constexpr bool isArray = true;
};

template <class T, class Number = typename ColumnTraits<T>::Number>
inline constexpr bool isColumn = std::is_arithmetic_v<Number> && sizeof(Number) <= 8 &&
                                 ColumnTraits<T>::numbers > 0 && ColumnTraits<T>::numbers <= 4096;

/// A column's type. One that is refused becomes an `int`, so that no further errors follow.
template <class T>
using Cell = std::conditional_t<isColumn<T>, T, int>;
template <class T>
using CellTraits = ColumnTraits<Cell<T>>;

/// False for the first half of a template's name, which the preprocessor has cut at a comma.
constexpr bool isWholeType(std::string_view text) {
  int open = 0;
  for (const char letter : text) open += letter == '<' ? 1 : letter == '>' ? -1 : 0;
  return open == 0;
}

}  // namespace convoy::detail
