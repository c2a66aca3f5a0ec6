/// What the host runs in place of the kernels. Each function takes the `Shortcut` for all
/// rows, and does the kernel's own work for those that it leaves.
#pragma once

#include <convoy/event_batch.hpp>

#include "expressions/row_kernels.hpp"
#include "expressions/shortcut.hpp"

namespace convoy::expressions {

/// The rows that an expression is worked out for, and its values from the `Shortcut`.
struct KnownValues {
  std::span<double> values;
  Offsets offsets;  ///< Empty if each row is an event.

  int size() const { return static_cast<int>(values.size()); }
  Place placeOf(int row) const {
    const int events = static_cast<int>(offsets.size()) - 1;
    return {offsets.empty() ? row : eventOfRow(row, offsets.data(), events), row};
  }
};

void finish(const Machine& machine, const StoreColumn& work, const KnownValues& known);
/// For a total of each event. `known` has the values of its elements.
void finish(const Machine& machine, const FoldRows& work, const KnownValues& known);

/// Lists the rows for which the condition at `code` holds, and gives their offsets. `rows` has room
/// for all.
std::vector<std::int64_t> chooseRows(const Machine& machine, int code, const KnownValues& known,
                                     int* rows);

}  // namespace convoy::expressions
