/// What an expression is compiled to: instructions for a machine with a stack of values. They only
/// ever jump forward, and can reach no memory but the columns that they name.
#pragma once

#include <convoy/schema.hpp>

namespace convoy::expressions {

/// Wide enough for the values of signed and of unsigned columns. A condition is 0 or 1.
using Integer = __int128_t;
inline constexpr Integer leastInteger = INT64_MIN, greatestInteger = UINT64_MAX;

/// The compiler knows which member is in use. They lie apart, so that both can stay in registers.
struct Value {
  Integer integer = 0;
  double real = 0;
};

enum class Op : std::uint8_t {
  // These push a value.
  Constant,
  Load,
  LoadTotal,
  Uniform,  ///< The `constant` of these two tells the calls of a module apart.
  Gauss,
  CountRows,
  // These replace the top value.
  LoadIndexed,
  ToReal,
  Not,
  IsNan,
  IsFinite,
  Abs,
  Negate,
  Sqrt,
  Exp,
  Log,
  Log10,
  Sin,
  Cos,
  Tan,
  Asin,
  Acos,
  Atan,
  Sinh,
  Cosh,
  Tanh,
  Asinh,
  Acosh,
  Atanh,
  Floor,
  Ceil,
  Round,
  // These replace the top two.
  Less,
  LessOrEqual,
  Greater,
  GreaterOrEqual,
  Equal,
  Unequal,
  Add,
  Subtract,
  Multiply,
  Divide,
  Remainder,
  Min,
  Max,
  BitAnd,
  BitOr,
  ShiftLeft,
  ShiftRight,
  Pow,
  Atan2,
  Hypot,
  DeltaPhi,
  // This one replaces the top four.
  DeltaR,
  // These skip as many instructions as their operand says.
  Skip,
  SkipUnless,  ///< Takes the condition.
  AndThen,     ///< Skips if the condition is false, and otherwise takes it.
  OrElse,      ///< Skips if the condition is true, and otherwise takes it.
  Return,
};

/// Which row of a column an instruction means.
enum class RowOf : std::uint8_t {
  Event,    ///< The table has one row for each event.
  Current,  ///< The row of the module's own table that is being worked on.
  Element,  ///< The row that a total, such as a sum, has got to.
};

/// The number of a message that says why an event fails.
using Fault = int;
inline constexpr Fault noFault = -1;

struct Instruction {
  Op op;
  bool real = false;          ///< The kind of its arguments, or of the total that it loads.
  bool withConstant = false;  ///< Its second argument is `constant`, and is not on the stack.
  RowOf row = RowOf::Event;
  ColumnType type = ColumnType::Double;  ///< Of the column that it loads.
  int operand = 0;
  Fault fault = noFault;
  Value constant{};
};

/// The rows of a table, folded into one value.
struct Total {
  int code;    ///< Where the instructions for one row begin.
  Op combine;  ///< `Add`, `Multiply`, `Min` or `Max`.
  bool real;
  int rows;    ///< An operand that has the offsets of the table.
  int result;  ///< The operand that it is stored in.
  /// `Current` if it depends on the row of the module's own table, and else `Event`.
  RowOf forEach;
  Value start{};
  /// No more rows are looked at once the total has this value, as in `&&` and `||`.
  Integer stopsAt = leastInteger - 1;
  Fault ifEmpty = noFault, ifTooLarge = noFault;
};

}  // namespace convoy::expressions
