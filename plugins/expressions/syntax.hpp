/// An expression as it is written, before its names and types are known.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <convoy/error.hpp>

namespace convoy::expressions {

inline constexpr std::size_t longestExpression = 4096;
/// Of brackets, calls and prefix operators; and of the values that wait for an operator.
inline constexpr int deepestNesting = 32;

struct Syntax {
  enum class Form : std::uint8_t { Number, Name, Call, Index, Unary, Binary, Conditional };

  Form form;
  /// The parts of a name between its dots, or else the one number, function or operator.
  std::vector<std::string> words{};
  std::vector<Syntax> operands{};
  std::size_t place = 0;  ///< What a message points at, as an offset in the text.
  std::size_t begin = 0, end = 0;
  bool bracketed = false;
};

/// A mistake at one place of an expression.
class Mistake : public Error {
 public:
  Mistake(std::size_t place, const std::string& cause) : Error(cause), place_(place) {}

  /// The cause, and below it the expression with a mark under the place.
  std::string shownIn(const std::string& text) const;

 private:
  std::size_t place_;
};

/// Throws a `Mistake`.
Syntax parse(const std::string& text);

}  // namespace convoy::expressions
