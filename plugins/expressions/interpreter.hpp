/// Runs instructions for one row, on the CPU or on a card.
#pragma once

#include <array>

#include <convoy/four_vector.hpp>

#include "expressions/instructions.hpp"
#include "expressions/syntax.hpp"

namespace convoy::expressions {

/// A column of a whole batch, or the results of a total.
struct Operand {
  const void* values = nullptr;
  const std::int64_t* offsets = nullptr;
};

/// Where in the batch an expression is being worked out. Rows are counted over all events.
struct Place {
  int event, current, element = 0;

  CONVOY_KERNEL int rowOf(RowOf row) const {
    return row == RowOf::Event ? event : row == RowOf::Current ? current : element;
  }
};

struct Result {
  Value value{};
  Fault fault = noFault;
};

CONVOY_KERNEL Value loadValue(const void* column, ColumnType type, std::int64_t row) {
  return visit(type, [&]<class T>(T) -> Value {
    const T value = static_cast<const T*>(column)[row];
    if constexpr (std::is_floating_point_v<T>)
      return {.real = value};
    else
      return {.integer =
                  value};  // NOLINT(bugprone-signed-char-misuse, cert-str34-c): it is a number
  });
}

template <class T>
CONVOY_KERNEL bool compare(Op op, T left, T right) {
  switch (op) {
    case Op::Less: return left < right;
    case Op::LessOrEqual: return left <= right;
    case Op::Greater: return left > right;
    case Op::GreaterOrEqual: return left >= right;
    case Op::Equal: return left == right;
    default: return left != right;
  }
}

CONVOY_KERNEL bool isInRange(Integer value) {
  return value >= leastInteger && value <= greatestInteger;
}
CONVOY_KERNEL Integer magnitude(Integer value) { return value < 0 ? -value : value; }

/// Gives a value that is not in range if there is no result.
CONVOY_KERNEL Integer combineIntegers(Op op, Integer left, Integer right) {
  constexpr Integer none = greatestInteger + 1;
  switch (op) {
    case Op::Add: return left + right;
    case Op::Subtract: return left - right;
    case Op::Multiply:
      return magnitude(left) > UINT32_MAX && magnitude(right) > UINT32_MAX ? none : left * right;
    case Op::Divide: return right == 0 ? none : left / right;
    case Op::Remainder: return right == 0 ? none : left % right;
    case Op::Min: return right < left ? right : left;
    case Op::Max: return right > left ? right : left;
    case Op::BitAnd: return left & right;
    case Op::BitOr: return left | right;
    case Op::ShiftLeft: return right < 0 || right > 63 ? none : left * (Integer{1} << right);
    default: return right < 0 || right > 63 ? none : left >> right;
  }
}

CONVOY_KERNEL double combineReals(Op op, double left, double right) {
  switch (op) {
    case Op::Add: return left + right;
    case Op::Subtract: return left - right;
    case Op::Multiply: return left * right;
    case Op::Divide: return left / right;
    case Op::Remainder: return std::fmod(left, right);
    case Op::Min: return right < left || std::isnan(right) ? right : left;
    case Op::Max: return right > left || std::isnan(right) ? right : left;
    case Op::Pow: return right == 2 ? left * left : std::pow(left, right);
    case Op::Atan2: return std::atan2(left, right);
    case Op::Hypot: return std::hypot(left, right);
    default: return deltaPhi(left, right);
  }
}

CONVOY_KERNEL double applyToReal(Op op, double x) {
  switch (op) {
    case Op::Abs: return std::abs(x);
    case Op::Negate: return -x;
    case Op::Sqrt: return std::sqrt(x);
    case Op::Exp: return std::exp(x);
    case Op::Log: return std::log(x);
    case Op::Log10: return std::log10(x);
    case Op::Sin: return std::sin(x);
    case Op::Cos: return std::cos(x);
    case Op::Tan: return std::tan(x);
    case Op::Asin: return std::asin(x);
    case Op::Acos: return std::acos(x);
    case Op::Atan: return std::atan(x);
    case Op::Sinh: return std::sinh(x);
    case Op::Cosh: return std::cosh(x);
    case Op::Tanh: return std::tanh(x);
    case Op::Asinh: return std::asinh(x);
    case Op::Acosh: return std::acosh(x);
    case Op::Atanh: return std::atanh(x);
    case Op::Floor: return std::floor(x);
    case Op::Ceil: return std::ceil(x);
    default: return std::round(x);
  }
}

/// One run through an expression's instructions.
class Interpreter {
 public:
  CONVOY_KERNEL Interpreter(const Operand* operands, Place place)
      : operands_(operands), place_(place) {}

  CONVOY_KERNEL Result run(const Instruction* next) {
    for (; next->op != Op::Return; ++next) {
      if (next->op <= Op::CountRows) {
        push(*next);
      } else if (next->op < Op::Less) {
        applyToOne(*next, stack_[top_]);
      } else if (next->op < Op::Skip) {
        applyToSeveral(*next);
      } else if (skips(next->op)) {
        next += next->operand;
      }
      if (fault_ != noFault) return {.fault = fault_};
    }
    return {stack_[0]};
  }

 private:
  CONVOY_KERNEL void push(const Instruction& instruction) {
    Value& top = stack_[++top_];
    if (instruction.op == Op::Constant) {
      top = instruction.constant;
      return;
    }
    const Operand& operand = operands_[instruction.operand];
    const int row = place_.rowOf(instruction.row);
    if (instruction.op == Op::Load) {
      top = loadValue(operand.values, instruction.type, row);
    } else if (instruction.op == Op::CountRows) {
      top.integer = operand.offsets[row + 1] - operand.offsets[row];
    } else {
      // A total is worked out beforehand, but fails the event only if it is used.
      const Result& total = static_cast<const Result*>(operand.values)[row];
      top = total.value;
      fault_ = total.fault;
    }
  }

  CONVOY_KERNEL void applyToOne(const Instruction& instruction, Value& value) {
    switch (instruction.op) {
      case Op::LoadIndexed: {
        const Operand& operand = operands_[instruction.operand];
        const std::int64_t* rows = operand.offsets + place_.event;
        if (value.integer < 0 || value.integer >= rows[1] - rows[0]) {
          fault_ = instruction.fault;
        } else {
          value = loadValue(operand.values, instruction.type,
                            rows[0] + static_cast<int>(value.integer));
        }
        break;
      }
      case Op::ToReal: value.real = static_cast<double>(value.integer); break;
      case Op::Not: value.integer ^= 1; break;
      case Op::IsNan: value.integer = std::isnan(value.real) ? 1 : 0; break;
      case Op::IsFinite: value.integer = std::isfinite(value.real) ? 1 : 0; break;
      default:
        if (instruction.real) {
          value.real = applyToReal(instruction.op, value.real);
        } else {
          value.integer = instruction.op == Op::Abs ? magnitude(value.integer) : -value.integer;
          if (!isInRange(value.integer)) fault_ = instruction.fault;
        }
    }
  }

  CONVOY_KERNEL void applyToSeveral(const Instruction& instruction) {
    const Op op = instruction.op;
    top_ -= op == Op::DeltaR ? 3 : 1;
    Value* values = &stack_[top_];
    if (op == Op::DeltaR) {
      values[0].real = deltaR(values[0].real, values[1].real, values[2].real, values[3].real);
    } else if (op <= Op::Unequal) {
      const bool holds = instruction.real ? compare(op, values[0].real, values[1].real)
                                          : compare(op, values[0].integer, values[1].integer);
      values[0].integer = holds ? 1 : 0;
    } else if (instruction.real) {
      values[0].real = combineReals(op, values[0].real, values[1].real);
    } else {
      values[0].integer = combineIntegers(op, values[0].integer, values[1].integer);
      if (!isInRange(values[0].integer)) fault_ = instruction.fault;
    }
  }

  CONVOY_KERNEL bool skips(Op op) {
    if (op == Op::Skip) return true;
    const bool skipping = (stack_[top_].integer != 0) == (op == Op::OrElse);
    if (op == Op::SkipUnless || !skipping) --top_;
    return skipping;
  }

  const Operand* operands_;
  Place place_;
  Fault fault_ = noFault;
  int top_ = -1;
  std::array<Value, deepestNesting> stack_;
};

/// Not inlined, since each kernel would otherwise have several copies of all the maths.
[[gnu::noinline]] CONVOY_KERNEL Result interpret(const Instruction* code, const Operand* operands,
                                                 Place place) {
  return Interpreter(operands, place).run(code);
}

}  // namespace convoy::expressions
