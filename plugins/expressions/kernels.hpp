/// The kernels that work out expressions for a whole batch. An event's rows get one block.
#pragma once

#include <convoy/block.hpp>
#include <convoy/kernel.hpp>

#include "expressions/interpreter.hpp"

namespace convoy::expressions {

/// A program with the columns of one batch. Its events are counted among those that the module runs
/// for.
struct Machine {
  const Instruction* code;
  const Operand* operands;
  const std::int64_t* offsets;  ///< Of the module's own table.
  const BatchCheck* checks;     ///< For each fault. Null on the host, which has the next instead.
  Fault* faultOfEvent;

  CONVOY_KERNEL int firstRow(int event) const { return static_cast<int>(offsets[event]); }

  CONVOY_KERNEL void fail(int event, Fault fault) const {
    if (checks != nullptr) {
      checks[fault](event, false);
    } else if (faultOfEvent[event] == noFault) {
      faultOfEvent[event] = fault;
    }
  }
  /// An integer or a condition is 0 if the event fails.
  CONVOY_KERNEL Value valueOf(int start, Place place) const {
    const Result result = interpret(code + start, operands, place);
    if (result.fault != noFault) fail(place.event, result.fault);
    return {result.fault != noFault ? 0 : result.integer, result.real};
  }
};

template <class Work>
[[gnu::flatten]] CONVOY_KERNEL void onEvent(int event, const Machine& machine, const Work& work) {
  work(machine, Place{event, event});
}

template <class Work>
[[gnu::flatten]] CONVOY_KERNEL void onRows(const Block& block, const Machine& machine,
                                           const Work& work) {
  const int event = block.index();
  for (const int row : block.range(machine.firstRow(event), machine.firstRow(event + 1)))
    work(machine, Place{event, row});
}

/// One thread adds in the order of the rows, so a sum is the same on every device.
struct FoldRows {
  Total total;

  CONVOY_KERNEL void operator()(const Machine& machine, Place place) const {
    auto* results = static_cast<Result*>(const_cast<void*>(machine.operands[total.result].values));
    results[place.rowOf(total.forEach)] = fold(machine, place);
  }

  CONVOY_KERNEL Result fold(const Machine& machine, Place place) const {
    const std::int64_t* rows = machine.operands[total.rows].offsets + place.event;
    if (rows[0] == rows[1] && total.ifEmpty != noFault) return {.fault = total.ifEmpty};
    Value sum = total.start;
    for (place.element = static_cast<int>(rows[0]); place.element < rows[1]; ++place.element) {
      const Result each = interpret(machine.code + total.code, machine.operands, place);
      if (each.fault != noFault) return each;
      if (total.real) {
        sum.real = combineReals(total.combine, sum.real, each.real);
      } else {
        sum.integer = combineIntegers(total.combine, sum.integer, each.integer);
        if (!isInRange(sum.integer)) return {.fault = total.ifTooLarge};
        if (sum.integer == total.stopsAt) break;
      }
    }
    return {sum.integer, sum.real};
  }
};

struct StoreColumn {
  int code;
  ColumnType type;
  Fault ifTooLarge;
  void* column;

  CONVOY_KERNEL void operator()(const Machine& machine, Place place) const {
    const Value value = machine.valueOf(code, place);
    visit(type, [&]<class T>(T) {
      T& stored = static_cast<T*>(column)[place.current];
      if constexpr (std::is_floating_point_v<T>) {
        stored = static_cast<T>(value.real);
        if (ifTooLarge != noFault && !std::isfinite(value.real))
          machine.fail(place.event, ifTooLarge);
      } else {
        stored = static_cast<T>(value.integer);
        if (stored != value.integer) machine.fail(place.event, ifTooLarge);
      }
    });
  }
};

struct RejectUnless {
  int code;
  BatchDecision decision;

  CONVOY_KERNEL void operator()(const Machine& machine, Place place) const {
    if (machine.valueOf(code, place).integer == 0) decision.reject(place.event);
  }
};

}  // namespace convoy::expressions
