/// Two structures that all threads of all blocks fill at once, without locks.
#pragma once

#include <convoy/pixels.hpp>

namespace convoy::pixels {

/// Union-find. A parent is always below its child, so a set's root is its least member, whatever
/// the order of the unions.
class Forest {
 public:
  CONVOY_KERNEL Forest(int* parents) : parents_(parents) {}

  CONVOY_KERNEL int root(int cell) const {
    for (int parent = 0; (parent = atomicLoad(parents_[cell])) != cell; cell = parent) {
      atomicMin(parents_[cell],
                atomicLoad(parents_[parent]));  // Keeps a long spiral from being slow.
    }
    return cell;
  }

  CONVOY_KERNEL void unite(int a, int b) const {
    while ((a = root(a)) != (b = root(b))) {
      const int high = a > b ? a : b;
      if (atomicCompareExchange(parents_[high], high, a + b - high) == high) return;
    }
  }

 private:
  int* parents_;
};

/// A hash table from a position to one of the cells there.
struct Positions {
  int* entries;   ///< A cell's index plus 1, or 0.
  unsigned mask;  ///< The number of entries, a power of two above that of the cells, less 1.

  /// Enters the cell unless another is at its position, and returns the one that is entered.
  CONVOY_KERNEL int enter(const Cells::ConstView& cells, int cell) const {
    const Key key{cells.geometry_id[cell], cells.channel0[cell], cells.channel1[cell]};
    for (unsigned at = key.hash();; ++at) {
      const int other = atomicCompareExchange(entries[at & mask], 0, cell + 1) - 1;
      if (other < 0) return cell;
      if (key.matches(cells, other)) return other;
    }
  }

  /// Once all are entered: the cell at that offset from `cell`, or -1.
  CONVOY_KERNEL int find(const Cells::ConstView& cells, int cell, int along0, int along1) const {
    const Key key{cells.geometry_id[cell], cells.channel0[cell] + along0,
                  cells.channel1[cell] + along1};
    for (unsigned at = key.hash();; ++at) {
      const int other = entries[at & mask] - 1;
      if (other < 0 || key.matches(cells, other)) return other;
    }
  }

 private:
  struct Key {
    std::uint64_t module;
    int channel0, channel1;

    CONVOY_KERNEL unsigned hash() const {
      constexpr std::uint64_t odd = 0x9E3779B97F4A7C15;
      const std::uint64_t mixed = (module ^ module >> 29) * odd +
                                  (static_cast<std::uint64_t>(channel0) << 20) +
                                  static_cast<unsigned>(channel1);
      return static_cast<unsigned>((mixed ^ mixed >> 32) * odd >> 32);
    }
    CONVOY_KERNEL bool matches(const Cells::ConstView& cells, int cell) const {
      return cells.geometry_id[cell] == module && cells.channel0[cell] == channel0 &&
             cells.channel1[cell] == channel1;
    }
  };
};

}  // namespace convoy::pixels
