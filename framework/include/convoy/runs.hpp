/// Runs, and the luminosity blocks that they are divided into.
#pragma once

#include <compare>
#include <cstdint>

namespace convoy {

/// One luminosity block of one run.
struct RunAndBlock {
  std::int64_t run = 0;
  std::int64_t block = 0;

  auto operator<=>(const RunAndBlock&) const = default;
};

/// Runs from `first` to `last`, both included.
struct RunRange {
  std::int64_t first;
  std::int64_t last;
};

/// Luminosity blocks from `first` to `last`, both included, which may be of different runs.
struct BlockRange {
  BlockRange(RunAndBlock first, RunAndBlock last) : first(first), last(last) {}
  /// All blocks of these runs.
  BlockRange(RunRange runs) : first{runs.first, INT64_MIN}, last{runs.last, INT64_MAX} {}

  bool contains(RunAndBlock place) const { return first <= place && place <= last; }

  RunAndBlock first, last;
};

}  // namespace convoy
