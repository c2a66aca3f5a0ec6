#pragma once

#include <span>
#include <type_traits>
#include <vector>

#include "expressions/interpreter.hpp"

namespace convoy::expressions {

/// Calls `use(op)`, with a constant if it is among the `Quick`. Each gets a loop of its own.
template <Op... Quick, class Use>
void withOp(Op op, const Use& use) {
  if (!((op == Quick && (use(std::integral_constant<Op, Quick>()), true)) || ...)) use(op);
}

/// Works out an expression for a whole column on the CPU, one instruction for many rows at a time,
/// which is several times as fast as the `Interpreter`.
///
/// It has only doubles, and takes both sides of every branch. So it leaves some rows to the
/// `Interpreter`, and gives NaN for them: those that fail, and those that meet a NaN or an integer
/// that a double may not hold exactly. All other results have the `Interpreter`'s very bits.
class Shortcut {
 public:
  /// `offsets` divide the rows into events. Without any, each row is an event.
  Shortcut(const Operand* operands, std::span<const std::int64_t> offsets)
      : operands_(operands), offsets_(offsets) {}

  /// Sets a value for each row. `RowOf::Current` and `RowOf::Element` both stand for that row.
  void run(const Instruction* code, std::span<double> values);

  /// Doubles hold all integers below this magnitude.
  static constexpr double exactBelow = 0x1p53;

 private:
  static constexpr int stripRows = 256;

  /// Runs the instructions up to `end`, a `Skip` or a `Return`, for the rows of one strip.
  void execute(const Instruction* next, const Instruction* end);
  void pushOperand(const Instruction& instruction);
  void loadIndexed(const Instruction& instruction);
  void applyToOne(const Instruction& instruction);
  void applyToTwo(const Instruction& instruction);

  /// Replaces as many strips on the stack as `function` takes values by one of its results.
  template <int Arguments, class Function>
  void replace(const Function& function);
  /// Pushes `valueAt(index)`, with the index of each row or of its event.
  template <class Function>
  void push(RowOf row, const Function& valueAt);
  double* pushStrip();
  const int* eventsOfStrip();

  const Operand* operands_;
  std::span<const std::int64_t> offsets_;
  int first_ = 0, size_ = 0;  ///< The rows of the strip.
  /// The bottom of the stack lies in the result, which so needs no copy. `stack_` has the rest.
  double* bottom_ = nullptr;
  std::vector<double> stack_;
  int depth_ = 0;
  std::vector<int> events_;  ///< Of the strip's rows, or empty until they are needed.
};

}  // namespace convoy::expressions
