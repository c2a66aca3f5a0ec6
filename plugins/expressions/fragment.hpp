/// Instructions that leave one value on the stack, and the rules by which they are combined.
#pragma once

#include <span>

#include "expressions/program.hpp"

namespace convoy::expressions {

struct Fragment {
  std::vector<Instruction> code;
  /// The narrowest type that is known to hold its values. Arithmetic gives `Int64` or `Double`.
  ColumnType type;
  ColumnNotes notes{};
  int depth = 1;  ///< The most values that it has on the stack.
  bool usesCurrentRow = false;
  bool choosesAmongFloats = false;  ///< As `max(pt, 0)` does, although its type is `Double`.

  static Fragment constant(Value value, ColumnType type) {
    return {{{.op = Op::Constant, .constant = value}}, type};
  }
  bool isConstant() const { return code.size() == 1 && code[0].op == Op::Constant; }
  bool isCondition() const { return type == ColumnType::Bool; }

  void makeReal();
  /// Adds instructions that run while `waiting` values of this fragment are on the stack.
  void append(const Fragment& other, int waiting);
};

/// Whether `op` takes only real numbers, or one of its arguments is one. All are then made real.
bool isRealOperation(Op op, std::span<const Fragment> arguments);
Fragment apply(Op op, std::span<Fragment> arguments, Fault fault);
/// `op` is `AndThen` or `OrElse`.
Fragment shortCircuit(Op op, Fragment left, const Fragment& right);
Fragment choose(Fragment condition, Fragment ifTrue, Fragment ifFalse);

}  // namespace convoy::expressions
