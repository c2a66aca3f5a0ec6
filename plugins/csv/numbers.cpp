#include "csv/numbers.hpp"

#include <boost/algorithm/string/predicate.hpp>
#include <charconv>
#include <cmath>
#include <cstring>
#include <fmt/format.h>

#include <convoy/error.hpp>

#include "io/text/chunk.hpp"

namespace convoy::csv {

namespace {

[[noreturn]] void refuse(std::string_view cell, const std::string& cause) {
  throw Error(text::quoted(cell) + " " + cause);
}

template <class T>
std::errc parse(std::string_view digits, T& value) {
  const auto [stop, error] = std::from_chars(digits.begin(), digits.end(), value);
  return stop == digits.end() ? error : std::errc::invalid_argument;
}

/// As in "12,345", which is also how thousands are written.
bool looksGrouped(std::string_view digits, std::size_t comma) {
  const std::size_t sign = digits[0] == '-' ? 1 : 0;
  return comma > sign && comma - sign <= 3 && digits[sign] != '0' && digits.size() == comma + 4 &&
         digits.find_first_not_of("0123456789", comma + 1) == std::string_view::npos;
}

}  // namespace

template <>
bool Numbers::convert(std::string_view cell, char /*delimiter*/, ColumnType /*type*/) {
  if (cell == "1" || boost::iequals(cell, "true")) return true;
  if (cell == "0" || boost::iequals(cell, "false")) return false;
  refuse(cell, "is not true, false, 1 or 0");
}

void Numbers::read(std::string_view cell, char delimiter, ColumnType type, void* target) {
  if (cell.empty()) throw Error("the cell is empty");
  visit(type, [&]<class T>(T) {
    const T value = convert<T>(cell, delimiter, type);
    std::memcpy(target, &value, sizeof value);
  });
}

bool Numbers::tryRead(std::string_view cell, char delimiter, ColumnType type) {
  const Decimal before = mark_;
  try {
    std::int64_t value = 0;
    read(cell, delimiter, type, &value);
    return true;
  } catch (const Error&) {
    mark_ = before;
    return false;
  }
}

void Numbers::learnMark(std::string_view cell, char delimiter, ColumnType type) {
  if (mark_ == Decimal::Auto && cell.find_first_of(".,") != std::string_view::npos)
    tryRead(cell, delimiter, type);
}

template <class T>
T Numbers::convert(std::string_view cell, char delimiter, ColumnType type) {
  const std::string_view digits = normalise(cell, delimiter);
  T value{};
  const std::errc error = parse(digits, value);
  if (error == std::errc() && std::isfinite(static_cast<double>(value))) return value;

  double real = 0;
  const std::errc asReal = parse(digits, real);
  if (asReal == std::errc::invalid_argument) refuse(cell, "is not a number");
  if (!std::isfinite(real)) refuse(cell, "is not a finite number");
  using Limits = std::numeric_limits<T>;
  if (asReal != std::errc() || (std::is_integral_v<T> && error == std::errc::result_out_of_range) ||
      real < static_cast<double>(Limits::lowest()) || real > static_cast<double>(Limits::max())) {
    refuse(cell, fmt::format("is out of the range of {}, {} to {}", typeName(type),
                             Limits::lowest(), Limits::max()));
  }
  if constexpr (std::is_integral_v<T>) {  // Programs write 11 as 11.0.
    if (std::trunc(real) != real) refuse(cell, "is not a whole number");
    if (std::abs(real) >= 0x1p53)
      refuse(cell, "has been rounded; write all the digits of so large a whole number");
  }
  return static_cast<T>(real);
}

std::string_view Numbers::normalise(std::string_view cell, char delimiter) {
  if (constexpr std::string_view minus = "−"; cell.starts_with(minus)) {  // As typeset text has it.
    signed_.assign("-").append(cell.substr(minus.size()));
    cell = signed_;
  }
  const std::string_view digits =
      cell.substr(cell.starts_with('+') && !cell.starts_with("+-") ? 1 : 0);
  const std::size_t comma = digits.find(',');
  const bool point = digits.find('.') != std::string_view::npos;
  if (comma == std::string_view::npos && !point) return digits;
  if (comma != digits.rfind(',') || (point && comma != std::string_view::npos))
    refuse(cell, "is not a number; save it without a thousands separator");

  const Decimal mark = point ? Decimal::Point : Decimal::Comma;
  // Semicolons are what spreadsheets put between cells when the comma is their decimal mark.
  if (mark_ == Decimal::Auto && !point && delimiter != ';' && looksGrouped(digits, comma)) {
    refuse(
        cell,
        R"(may have a decimal comma or a thousands separator; set decimal = "comma" if it is the first)");
  }
  if (mark_ != Decimal::Auto && mark_ != mark) {
    refuse(cell, fmt::format("has a {}, but {} a decimal {}", point ? "point" : "comma",
                             given_ == Decimal::Auto ? "earlier cells have" : "the config asks for",
                             point ? "comma" : "point"));
  }
  mark_ = mark;
  if (point) return digits;
  rewritten_ = digits;
  rewritten_[comma] = '.';
  return rewritten_;
}

}  // namespace convoy::csv
