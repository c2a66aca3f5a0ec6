/// The kernels that pick, sort and copy the rows of each event.
#pragma once

#include <algorithm>
#include <cstring>

#include <convoy/algorithms.hpp>
#include <convoy/event_batch.hpp>

#include "expressions/kernels.hpp"

namespace convoy::expressions {

struct CopiedColumn {
  const void* from;
  void* to;
  int width;
};

struct CopiedColumns {
  const CopiedColumn* columns;
  int count;

  /// Fills the rows from `first` up to `last`. Row i is a copy of row `order[i]`, or without an
  /// order of row i.
  CONVOY_KERNEL void copy(const Block& block, int first, int last, const int* order) const {
    for (const CopiedColumn* column = columns; column != columns + count; ++column) {
      const auto copyAs = [&]<class Word>(Word) {
        for (const int row : block.range(first, last)) {
          static_cast<Word*>(column->to)[row] =
              static_cast<const Word*>(column->from)[order != nullptr ? order[row] : row];
        }
      };
      switch (column->width) {
        case 1: copyAs(std::uint8_t{}); break;
        case 2: copyAs(std::uint16_t{}); break;
        case 4: copyAs(std::uint32_t{}); break;
        default: copyAs(std::uint64_t{});
      }
    }
  }
};

CONVOY_KERNEL void copyAllRows(const Block& block, const Machine& machine,
                               const CopiedColumns& columns) {
  columns.copy(block, machine.firstRow(block.index()), machine.firstRow(block.index() + 1),
               nullptr);
}

struct RowChoice {
  static constexpr int none = -1;

  int where = none, sortBy = none;  ///< Where their instructions begin.
  bool sortsReals = false, ascending = false;
  int mostRows = INT32_MAX;

  /// Rises in the order that is asked for, which ends with what is not a number.
  CONVOY_KERNEL Integer keyOf(Value value) const {
    if (sortsReals) {
      if (std::isnan(value.real)) return 2 * greatestInteger;
      std::int64_t bits = 0;
      std::memcpy(&bits, &value.real, sizeof bits);
      value.integer = bits < 0 ? -(bits & INT64_MAX) : bits;
    }
    return ascending ? value.integer : -value.integer;
  }
};

/// Working memory with an element for each row of the batch. Only a sort needs the last two.
struct RowOrder {
  int* rows;
  int* spare;
  Integer* keys;
};

/// The rows that an event keeps begin where its rows in the input do.
[[gnu::flatten]] CONVOY_KERNEL void selectRows(const Block& block, const Machine& machine,
                                               const RowChoice& choice, const RowOrder& order,
                                               const CopiedColumns& columns, BatchSizes sizes) {
  const int event = block.index(), first = machine.firstRow(event),
            last = machine.firstRow(event + 1);
  int kept = 0;
  for (int start = first; start < last; start += block.threads()) {
    const Place place{event, start + block.thread()};
    const bool keeps = place.current < last && (choice.where == RowChoice::none ||
                                                machine.valueOf(choice.where, place).integer != 0);
    const auto [before, total] = block.scan(keeps ? 1 : 0);
    // A lone thread stores in any case, to save a branch that the CPU cannot predict.
    if (block.threads() == 1 || keeps) order.rows[first + kept + before] = place.current;
    if (keeps && choice.sortBy != RowChoice::none)
      order.keys[place.current] = choice.keyOf(machine.valueOf(choice.sortBy, place));
    kept += total;
  }
  if (choice.sortBy != RowChoice::none)
    sortInBlock(block, kept, order.keys, order.rows + first, order.spare + first);
  block.sync();
  kept = std::min(kept, choice.mostRows);
  columns.copy(block, first, first + kept, order.rows);
  if (block.leader()) sizes.set(event, kept);
}

}  // namespace convoy::expressions
