#pragma once

#include <charconv>
#include <cmath>
#include <fmt/format.h>

#include <convoy/error.hpp>

#include "io/limits.hpp"
#include "io/text/chunk.hpp"

namespace convoy::hepmc {

/// The number that all of `word` spells. It may be a NaN or an infinity.
template <class T>
std::optional<T> numberIn(std::string_view word) {
  T value{};
  const auto [stop, error] =
      std::from_chars(word.begin() + (word.starts_with('+') ? 1 : 0), word.end(), value);
  return error == std::errc() && stop == word.end() ? std::optional(value) : std::nullopt;
}

/// Whether the line has one of `letters`, and then a whole number, as a line of an event does and
/// a line of a banner hardly ever.
inline bool isNumberedLine(std::string_view line, std::string_view letters) {
  if (line.size() < 3 || line[1] != ' ' || letters.find(line[0]) == std::string_view::npos)
    return false;
  line.remove_prefix(std::min(line.find_first_not_of(' ', 1), line.size()));
  return numberIn<std::int64_t>(line.substr(0, line.find_first_of(" \t\n"))).has_value();
}

/// The words of a line after its letter.
class Fields {
 public:
  explicit Fields(std::string_view line) : at_(line.data() + 1), end_(line.data() + line.size()) {}

  std::string_view word(const char* what) {
    const char* start = begin(what);
    while (at_ != end_ && *at_ != ' ' && *at_ != '\t') ++at_;
    return {start, at_};
  }

  /// Throws unless the number is finite, or need not be.
  template <class T>
  T number(const char* what, bool finite = true) {
    const char* start = begin(what);
    T value{};
    const auto [stop, error] = std::from_chars(start + (*start == '+' ? 1 : 0), end_, value);
    if (error != std::errc() || (stop != end_ && *stop > ' ') ||
        (finite && !std::isfinite(static_cast<double>(value)))) {
      throw Error(fmt::format("{} must be {}, not {}", what,
                              std::is_integral_v<T> ? "a whole number in range" : "a finite number",
                              text::quoted(word(what))));
    }
    at_ = stop;
    return value;
  }

  std::int64_t count(const char* what) {
    const auto value = number<std::int64_t>(what);
    if (value < 0 || value > limits::eventRows)
      throw Error(fmt::format("{} is {}; the limit is 0 to {}", what, value, limits::eventRows));
    return value;
  }

  void skip(std::int64_t words, const char* what) {
    while (words-- > 0) word(what);
  }

  std::vector<std::string_view> rest() {
    std::vector<std::string_view> words;
    while (!empty()) words.push_back(word(""));
    return words;
  }

  bool empty() {
    while (at_ != end_ && (*at_ == ' ' || *at_ == '\t')) ++at_;
    return at_ == end_;
  }

 private:
  const char* begin(const char* what) {
    if (empty()) throw Error(fmt::format("the line ends before {}", what));
    return at_;
  }

  const char* at_;
  const char* end_;
};

}  // namespace convoy::hepmc
