/// The names of the operators and functions.
#pragma once

#include <array>
#include <string_view>

#include "expressions/instructions.hpp"
#include "expressions/syntax.hpp"

namespace convoy::expressions {

struct Function {
  std::string_view name;
  Op op;
  std::size_t arguments = 1;
  bool makesReal = false;  ///< It makes an integer real, although `op` takes integers too.
};

// clang-format off
inline constexpr auto operators = std::to_array<Function>({
    {"!", Op::Not},       {"-", Op::Negate},
    {"+", Op::Add, 2},    {"-", Op::Subtract, 2},     {"*", Op::Multiply, 2},   {"/", Op::Divide, 2},
    {"%", Op::Remainder, 2},
    {"<", Op::Less, 2},   {"<=", Op::LessOrEqual, 2}, {">", Op::Greater, 2},    {">=", Op::GreaterOrEqual, 2},
    {"==", Op::Equal, 2}, {"!=", Op::Unequal, 2},     {"&&", Op::AndThen, 2},   {"||", Op::OrElse, 2},
    {"&", Op::BitAnd, 2}, {"|", Op::BitOr, 2},        {"<<", Op::ShiftLeft, 2}, {">>", Op::ShiftRight, 2}});

inline constexpr auto functions = std::to_array<Function>({
    {"abs", Op::Abs},     {"fabs", Op::Abs, 1, true},
    {"sqrt", Op::Sqrt},   {"pow", Op::Pow, 2},
    {"exp", Op::Exp},     {"log", Op::Log},     {"log10", Op::Log10}, {"hypot", Op::Hypot, 2},
    {"sin", Op::Sin},     {"cos", Op::Cos},     {"tan", Op::Tan},
    {"asin", Op::Asin},   {"acos", Op::Acos},   {"atan", Op::Atan},   {"atan2", Op::Atan2, 2},
    {"sinh", Op::Sinh},   {"cosh", Op::Cosh},   {"tanh", Op::Tanh},
    {"asinh", Op::Asinh}, {"acosh", Op::Acosh}, {"atanh", Op::Atanh},
    {"floor", Op::Floor}, {"ceil", Op::Ceil},   {"round", Op::Round},
    {"uniform", Op::Uniform, 0}, {"gauss", Op::Gauss, 0},
    {"isnan", Op::IsNan}, {"isfinite", Op::IsFinite},
    {"min", Op::Min, 2},  {"max", Op::Max, 2},
    {"deltaPhi", Op::DeltaPhi, 2}, {"deltaR", Op::DeltaR, 4}});

/// With one argument, these fold the rows of a table.
inline constexpr auto totals = std::to_array<Function>({
    {"count", Op::Add}, {"sum", Op::Add}, {"prod", Op::Multiply},
    {"min", Op::Min}, {"max", Op::Max}, {"any", Op::Max}, {"all", Op::Min}});
// clang-format on

/// Null if there is none of that name and that number of arguments.
inline const Function* findIn(const auto& known, const Syntax& syntax) {
  for (const Function& function : known) {
    if (function.name == syntax.words[0] && function.arguments == syntax.operands.size())
      return &function;
  }
  return nullptr;
}

inline bool isComparison(Op op) { return op >= Op::Less && op <= Op::Unequal; }
inline bool isComparison(const Syntax& syntax) {
  const Function* known = syntax.form == Syntax::Form::Binary ? findIn(operators, syntax) : nullptr;
  return known != nullptr && isComparison(known->op);
}

}  // namespace convoy::expressions
