#include "expressions/fragment.hpp"

#include <algorithm>
#include <cfloat>
#include <cmath>

#include "expressions/functions.hpp"

namespace convoy::expressions {

namespace {

using enum ColumnType;

bool takesOnlyReals(Op op) {
  return op == Op::IsNan || op == Op::IsFinite || (op >= Op::Sqrt && op <= Op::Round) ||
         (op >= Op::Pow && op <= Op::DeltaR);
}

/// Of a value that is either of two.
ColumnType commonType(const Fragment& one, const Fragment& other) {
  if (one.type == other.type) return one.type;
  if (isReal(one.type) || isReal(other.type)) return Double;
  const auto isUnsigned = [](const Fragment& side) {
    return side.type == UInt64 || (side.isConstant() && side.code[0].constant.integer >= 0);
  };
  return (one.type == UInt64 || other.type == UInt64) && isUnsigned(one) && isUnsigned(other)
             ? UInt64
             : Int64;
}

ColumnType resultType(Op op, std::span<const Fragment> arguments, bool real) {
  const ColumnType first = arguments[0].type;
  if (isComparison(op) || op == Op::Not || op == Op::IsNan || op == Op::IsFinite) return Bool;
  if (op == Op::Min || op == Op::Max) return commonType(arguments[0], arguments[1]);
  if ((op == Op::BitAnd || op == Op::BitOr) && first == Bool) return Bool;
  if ((op == Op::Abs || op == Op::Negate) && real) return first;
  if (real) return Double;
  // As in C, unless the result can be negative where its arguments are not.
  const bool hasUnsigned = std::ranges::count(arguments, UInt64, &Fragment::type) > 0;
  return hasUnsigned && op != Op::Subtract && op != Op::Negate ? UInt64 : Int64;
}

bool holdsFloats(const Fragment& side) { return side.type == Float || side.choosesAmongFloats; }

/// Whether a value that is either of two real ones is a float, or a constant that a float can hold.
bool areFloats(const Fragment& one, const Fragment& other) {
  const auto fits = [](const Fragment& side) {
    const double value = side.code[0].constant.real;
    return holdsFloats(side) ||
           (side.isConstant() && std::abs(value) <= FLT_MAX && static_cast<float>(value) == value);
  };
  return (holdsFloats(one) || holdsFloats(other)) && fits(one) && fits(other);
}

/// A float that is written as 0.7 is below the double of that name, and has to equal it all the
/// same.
void matchLiteral(Fragment& literal, const Fragment& other) {
  if (!holdsFloats(other) || literal.type != Double || !literal.isConstant()) return;
  double& value = literal.code[0].constant.real;
  if (std::abs(value) <= FLT_MAX && std::abs(value) >= FLT_MIN) value = static_cast<float>(value);
}

}  // namespace

void Fragment::makeReal() {
  if (isReal(type)) return;
  type = Double;
  if (isConstant()) {
    code[0].constant = {.real = static_cast<double>(code[0].constant.integer)};
  } else {
    code.push_back({Op::ToReal});
  }
}

void Fragment::append(const Fragment& other, int waiting) {
  code.insert(code.end(), other.code.begin(), other.code.end());
  depth = std::max(depth, waiting + other.depth);
  usesCurrentRow |= other.usesCurrentRow;
}

bool isRealOperation(Op op, std::span<const Fragment> arguments) {
  return takesOnlyReals(op) || std::ranges::any_of(arguments, isReal, &Fragment::type);
}

Fragment apply(Op op, std::span<Fragment> arguments, Fault fault) {
  if (isComparison(op)) {
    matchLiteral(arguments[0], arguments[1]);
    matchLiteral(arguments[1], arguments[0]);
  }
  const bool real = isRealOperation(op, arguments);
  for (Fragment& argument : arguments) {
    if (real) argument.makeReal();
  }
  const ColumnType type = resultType(op, arguments, real);
  const bool amongFloats = op == Op::Min || op == Op::Max
                               ? areFloats(arguments[0], arguments[1])
                               : (op == Op::Abs || op == Op::Negate) && holdsFloats(arguments[0]);
  Fragment result = std::move(arguments[0]);
  result.choosesAmongFloats = amongFloats;
  result.type = type;
  result.notes = {};
  Instruction instruction{.op = op, .real = real, .fault = fault};
  if (arguments.size() == 2 && arguments[1].isConstant()) {
    instruction.withConstant = true;
    instruction.constant = arguments[1].code[0].constant;
  } else {
    for (int index = 1; index < std::ssize(arguments); ++index)
      result.append(arguments[index], index);
  }
  result.code.push_back(instruction);
  return result;
}

Fragment shortCircuit(Op op, Fragment left, const Fragment& right) {
  left.code.push_back({.op = op, .operand = static_cast<int>(right.code.size())});
  left.append(right, 0);
  left.notes = {};
  return left;
}

Fragment choose(Fragment condition, Fragment ifTrue, Fragment ifFalse) {
  const ColumnType type = commonType(ifTrue, ifFalse);
  if (isReal(type)) {
    ifTrue.makeReal();
    ifFalse.makeReal();
  }
  condition.choosesAmongFloats = areFloats(ifTrue, ifFalse);
  ifTrue.code.push_back({.op = Op::Skip, .operand = static_cast<int>(ifFalse.code.size())});
  condition.code.push_back({.op = Op::SkipUnless, .operand = static_cast<int>(ifTrue.code.size())});
  condition.append(ifTrue, 0);
  condition.append(ifFalse, 0);
  condition.type = type;
  condition.notes = ifFalse.isConstant() ? ifTrue.notes : ColumnNotes();
  return condition;
}

}  // namespace convoy::expressions
