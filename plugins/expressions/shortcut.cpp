#include "expressions/shortcut.hpp"

#include <algorithm>
#include <limits>
#include <utility>

namespace convoy::expressions {

namespace {

using enum Op;

constexpr double unknown = std::numeric_limits<double>::quiet_NaN();

/// For what stands for an integer. The sum turns -0 into 0.
double ifExact(double value) {
  return std::abs(value) < Shortcut::exactBelow ? value + 0.0 : unknown;
}

double ifExact(Integer value) {
  const auto narrow = static_cast<std::int64_t>(value);
  return narrow == value ? ifExact(static_cast<double>(narrow)) : unknown;
}

/// A constant leaves the member that it does not use at 0.
double valueOf(const Value& constant) {
  return constant.integer != 0 ? ifExact(constant.integer) : constant.real;
}

template <class T>
double cellOf(const void* column, std::int64_t row) {
  const auto value = static_cast<double>(static_cast<const T*>(column)[row]);
  return std::is_integral_v<T> && sizeof(T) == 8 ? ifExact(value) : value;
}

constexpr auto eitherSide = [](double condition, double ifTrue, double ifFalse) {
  return std::isnan(condition) ? unknown : condition != 0 ? ifTrue : ifFalse;
};

}  // namespace

void Shortcut::run(const Instruction* code, std::span<double> values) {
  const auto rows = static_cast<int>(values.size());
  for (first_ = 0; first_ < rows; first_ += stripRows) {
    size_ = std::min(stripRows, rows - first_);
    bottom_ = &values[first_];
    depth_ = 0;
    events_.clear();
    execute(code, nullptr);
  }
}

void Shortcut::execute(const Instruction* next, const Instruction* end) {
  // This runs the instructions that `next` would skip, and leaves it at the last of them.
  const auto executeSkipped = [&] {
    const Instruction* first = std::exchange(next, next + next->operand) + 1;
    execute(first, next + 1);
  };
  for (; next != end && next->op != Return && next->op != Skip; ++next) {
    const Op op = next->op;
    if (op <= CountRows) {
      pushOperand(*next);
    } else if (op < Less) {
      applyToOne(*next);
    } else if (op < DeltaR) {
      applyToTwo(*next);
    } else if (op == DeltaR) {
      replace<4>(deltaR);
    } else if (op == SkipUnless) {
      executeSkipped();  // This ends at the `Skip` past the other side.
      executeSkipped();
      replace<3>(eitherSide);
    } else {
      executeSkipped();
      replace<2>([goesOn = op == AndThen ? 1.0 : 0.0](double left, double right) {
        return left == goesOn ? right : left;
      });
    }
  }
}

void Shortcut::pushOperand(const Instruction& instruction) {
  if (instruction.op == Constant) {
    std::fill_n(pushStrip(), size_, valueOf(instruction.constant));
    return;
  }
  const auto [values, offsets] = operands_[instruction.operand];
  if (instruction.op == Load) {
    visit(instruction.type, [&, column = values]<class T>(T) {
      push(instruction.row, [=](int row) { return cellOf<T>(column, row); });
    });
  } else if (instruction.op == Uniform || instruction.op == Gauss) {
    push(RowOf::Event, [](int event) { return event; });
    push(RowOf::Current, [](int row) { return row; });
    replace<2>([&](double event, double row) {
      return drawRandom(instruction, operands_[instruction.operand], static_cast<int>(event),
                        static_cast<int>(row));
    });
  } else if (instruction.op == CountRows) {
    push(instruction.row,
         [starts = offsets](int row) { return static_cast<int>(starts[row + 1] - starts[row]); });
  } else {
    push(instruction.row,
         [totals = static_cast<const Result*>(values), real = instruction.real](int row) {
           const Result& total = totals[row];
           return total.fault != noFault ? unknown : real ? total.real : ifExact(total.integer);
         });
  }
}

void Shortcut::loadIndexed(const Instruction& instruction) {
  const Operand& operand = operands_[instruction.operand];
  push(RowOf::Event, [](int event) { return event; });
  visit(instruction.type, [&]<class T>(T) {
    replace<2>([&](double index, double event) {
      const std::int64_t* rows = operand.offsets + static_cast<int>(event);
      return index >= 0 && index < static_cast<double>(rows[1] - rows[0])
                 ? cellOf<T>(operand.values, rows[0] + static_cast<int>(index))
                 : unknown;
    });
  });
}

void Shortcut::applyToOne(const Instruction& instruction) {
  switch (instruction.op) {
    case LoadIndexed: loadIndexed(instruction); break;
    case ToReal: break;
    case Not: replace<1>([](double x) { return 1 - x; }); break;
    case IsNan: replace<1>([](double x) { return std::isnan(x) ? unknown : 0; }); break;
    case IsFinite:
      replace<1>([](double x) { return std::isnan(x) ? unknown : std::isinf(x) ? 0 : 1; });
      break;
    default:
      withOp<Abs, Negate>(instruction.op, [this](auto op) {
        replace<1>([=](double x) { return applyToReal(op, x); });
      });
      if (!instruction.real) replace<1>([](double x) { return ifExact(x); });
  }
}

void Shortcut::applyToTwo(const Instruction& instruction) {
  const auto ifKnown = [&](const auto& function) {
    const auto apply = [=](double left, double right) {
      return std::isunordered(left, right) ? unknown : function(left, right);
    };
    if (!instruction.withConstant) return replace<2>(apply);
    replace<1>([=, right = valueOf(instruction.constant)](double x) { return apply(x, right); });
  };
  const Op op = instruction.op;
  if (op <= Unequal) {
    withOp<Less, LessOrEqual, Greater, GreaterOrEqual, Equal, Unequal>(op, [&](auto op) {
      ifKnown([=](double left, double right) { return compare(op, left, right) ? 1.0 : 0.0; });
    });
  } else if (instruction.real || op <= Multiply || op == Min || op == Max) {
    withOp<Add, Subtract, Multiply, Divide>(op, [&](auto op) {
      ifKnown([=](double left, double right) { return combineReals(op, left, right); });
    });
    if (!instruction.real) replace<1>([](double x) { return ifExact(x); });
  } else {
    ifKnown([=](double left, double right) {
      return ifExact(
          combineIntegers(op, static_cast<std::int64_t>(left), static_cast<std::int64_t>(right)));
    });
  }
}

template <int Arguments, class Function>
void Shortcut::replace(const Function& function) {
  depth_ -= Arguments;
  double* const first = pushStrip();
  const double* const others = stack_.data() + std::size_t{stripRows} * (depth_ - 1);
  [&, size = size_]<std::size_t... Index>(std::index_sequence<Index...>) {
    for (int row = 0; row < size; ++row)
      first[row] = function(first[row], others[Index * stripRows + row]...);
  }(std::make_index_sequence<Arguments - 1>());
}

template <class Function>
void Shortcut::push(RowOf row, const Function& valueAt) {
  double* const strip = pushStrip();
  const int first = first_, size = size_;
  if (row != RowOf::Event || offsets_.empty()) {
    for (int index = 0; index < size; ++index) strip[index] = valueAt(first + index);
  } else {
    std::transform(eventsOfStrip(), eventsOfStrip() + size, strip, valueAt);
  }
}

double* Shortcut::pushStrip() {
  if (depth_++ == 0) return bottom_;
  const std::size_t start = std::size_t{stripRows} * (depth_ - 2);
  if (stack_.size() == start) stack_.resize(start + stripRows);
  return &stack_[start];
}

const int* Shortcut::eventsOfStrip() {
  auto end = std::ranges::upper_bound(offsets_, first_);
  for (int row = first_ + static_cast<int>(events_.size()); row < first_ + size_; ++row) {
    while (*end <= row) ++end;
    events_.push_back(static_cast<int>(end - offsets_.begin()) - 1);
  }
  return events_.data();
}

}  // namespace convoy::expressions
