/// What the names and the numbers in an expression stand for.
#pragma once

#include "expressions/fragment.hpp"

namespace convoy::expressions {

/// A column that an expression names, or a property of the event.
struct Named {
  Origin origin;
  Column column;
  bool hasOneRow;  ///< In every event.
  bool isBare;     ///< It is named without its table, which is the module's own.
};

/// The value of a number, or of `true`, `false` or `pi` unless a column has that name.
std::optional<Fragment> findConstant(const Program& program, const Syntax& syntax);
/// Throws a `Mistake` that lists what there is.
Named findName(Program& program, const Syntax& name);
/// The table that the argument of `count` names. Not set if that is a condition instead.
std::optional<int> findCountedTable(Program& program, const Syntax& argument);

}  // namespace convoy::expressions
