/// Runs instructions for one row, on the CPU or on a GPU.
#pragma once

#include <array>

#include <convoy/four_vector.hpp>
#include <convoy/random.hpp>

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

/// It repeats the members of a `Value`, so that the fault can lie in what would be padding.
struct Result {
  Integer integer = 0;
  double real = 0;
  Fault fault = noFault;
};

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

/// `keys` has a key for each event, and the offsets of the table that `row` is of, if there is one.
CONVOY_KERNEL double drawRandom(const Instruction& call, const Operand& keys, int event, int row) {
  Random random = Random(static_cast<const std::uint64_t*>(keys.values)[event] +
                         static_cast<std::uint64_t>(call.constant.integer))
                      .fork(keys.offsets != nullptr ? row - keys.offsets[event] : 0);
  return call.op == Op::Uniform ? random.uniform() : random.normal();
}

/// The values that wait for an operator.
struct Stack {
  std::array<Integer, deepestNesting> integers;
  std::array<double, deepestNesting> reals;
};

/// One run through an expression's instructions. It keeps the top value out of the stack.
class Interpreter {
 public:
  CONVOY_KERNEL Interpreter(const Operand* operands, Place place, Stack& stack)
      : operands_(operands), place_(place), stack_(stack) {}

  CONVOY_KERNEL Result run(const Instruction* next) {
    for (; next->op != Op::Return && fault_ == noFault; ++next) {
      if (next->op <= Op::CountRows) {
        push(*next);
      } else if (next->op < Op::Less) {
        applyToOne(*next);
      } else if (next->op < Op::DeltaR) {
        applyToTwo(*next);
      } else if (next->op == Op::DeltaR) {
        const double* below = &stack_.reals[size_ -= 3];
        top_.real = deltaR(below[0], below[1], below[2], top_.real);
      } else if (skips(next->op)) {
        next += next->operand;
      }
    }
    return {top_.integer, top_.real, fault_};
  }

 private:
  CONVOY_KERNEL Value pop() {
    --size_;
    return {stack_.integers[size_], stack_.reals[size_]};
  }

  CONVOY_KERNEL void load(const Instruction& instruction, std::int64_t row) {
    const void* column = operands_[instruction.operand].values;
    visit(instruction.type, [&]<class T>(T) {
      const T value = static_cast<const T*>(column)[row];
      if constexpr (std::is_floating_point_v<T>)
        top_.real = value;
      else
        top_.integer = +value;
    });
  }

  CONVOY_KERNEL void push(const Instruction& instruction) {
    stack_.integers[size_] = top_.integer;
    stack_.reals[size_++] = top_.real;
    const int row = place_.rowOf(instruction.row);
    if (instruction.op == Op::Load) {
      load(instruction, row);
    } else if (instruction.op == Op::Constant) {
      top_ = instruction.constant;
    } else if (instruction.op == Op::Uniform || instruction.op == Op::Gauss) {
      top_.real = drawRandom(instruction, operands_[instruction.operand], place_.event, row);
    } else if (instruction.op == Op::CountRows) {
      const std::int64_t* offsets = operands_[instruction.operand].offsets;
      top_.integer = offsets[row + 1] - offsets[row];
    } else {
      // A total is worked out beforehand, but fails the event only if it is used.
      const Result& total = static_cast<const Result*>(operands_[instruction.operand].values)[row];
      top_ = {total.integer, total.real};
      fault_ = total.fault;
    }
  }

  CONVOY_KERNEL void applyToOne(const Instruction& instruction) {
    switch (instruction.op) {
      case Op::LoadIndexed: {
        const std::int64_t* rows = operands_[instruction.operand].offsets + place_.event;
        if (top_.integer < 0 || top_.integer >= rows[1] - rows[0]) {
          fault_ = instruction.fault;
        } else {
          load(instruction, rows[0] + static_cast<int>(top_.integer));
        }
        break;
      }
      case Op::ToReal: top_.real = static_cast<double>(top_.integer); break;
      case Op::Not: top_.integer ^= 1; break;
      case Op::IsNan: top_.integer = static_cast<Integer>(std::isnan(top_.real)); break;
      case Op::IsFinite: top_.integer = static_cast<Integer>(std::isfinite(top_.real)); break;
      default:
        if (instruction.real) {
          top_.real = applyToReal(instruction.op, top_.real);
        } else {
          setChecked(instruction.op == Op::Abs ? magnitude(top_.integer) : -top_.integer,
                     instruction);
        }
    }
  }

  CONVOY_KERNEL void applyToTwo(const Instruction& instruction) {
    const Op op = instruction.op;
    const Value right = instruction.withConstant ? instruction.constant : top_;
    if (!instruction.withConstant) top_ = pop();
    if (op <= Op::Unequal) {
      top_.integer =
          static_cast<Integer>(instruction.real ? compare(op, top_.real, right.real)
                                                : compare(op, top_.integer, right.integer));
    } else if (instruction.real) {
      top_.real = combineReals(op, top_.real, right.real);
    } else {
      setChecked(combineIntegers(op, top_.integer, right.integer), instruction);
    }
  }

  CONVOY_KERNEL void setChecked(Integer value, const Instruction& instruction) {
    top_.integer = value;
    if (!isInRange(value)) fault_ = instruction.fault;
  }

  CONVOY_KERNEL bool skips(Op op) {
    if (op == Op::Skip) return true;
    const bool skipping = (top_.integer != 0) == (op == Op::OrElse);
    if (op == Op::SkipUnless || !skipping) top_ = pop();
    return skipping;
  }

  const Operand* operands_;
  Place place_;
  Stack& stack_;
  int size_ = 0;
  Value top_;
  Fault fault_ = noFault;
};

// On a GPU it is called, since the kernels would each have several copies of all the maths. On the
// CPU a call would cost as much as a short expression does, so the kernels are flattened there.
#ifdef __CUDA_ARCH__
[[gnu::noinline]]
#endif
CONVOY_KERNEL Result interpret(const Instruction* code, const Operand* operands, Place place) {
  Stack stack;
  return Interpreter(operands, place, stack).run(code);
}

}  // namespace convoy::expressions
