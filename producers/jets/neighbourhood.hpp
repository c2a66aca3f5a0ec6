#pragma once

#include "tiling.hpp"
#include "workspace.hpp"

namespace convoy::jets {

/// The places in the 3 x 3 tiles round one tile. At the edge of the tiling it has others too, or
/// some twice, which does a search no harm.
class Neighbourhood {
 public:
  CONVOY_KERNEL Neighbourhood(const int* starts, const Tiling& tiling, int tile) {
    const std::array middles{tile, tiling.below(tile), tiling.above(tile)};
    for (int row = 0, size = 0; row < 3; ++row) {
      shifts_[row] = starts[middles[row] - 1] - size;
      size = ends_[row] = starts[middles[row] + 2] - shifts_[row];
    }
  }

  /// A warp takes them as one list, so that it waits for memory once and not three times.
  CONVOY_KERNEL int size() const { return ends_[2]; }
  CONVOY_KERNEL int operator[](int k) const {
    return k + (k < ends_[0] ? shifts_[0] : k < ends_[1] ? shifts_[1] : shifts_[2]);
  }

  /// This is faster for a single thread.
  template <class Visitor>
  CONVOY_KERNEL void visitAll(const Visitor& visitor) const {
    for (int k = 0; k < ends_[0]; ++k) visitor(k + shifts_[0]);
    for (int k = ends_[0]; k < ends_[1]; ++k) visitor(k + shifts_[1]);
    for (int k = ends_[1]; k < ends_[2]; ++k) visitor(k + shifts_[2]);
  }

 private:
  std::array<int, 3> ends_{};    ///< Of each row of tiles, in the list.
  std::array<int, 3> shifts_{};  ///< From an index in the list to a place.
};

}  // namespace convoy::jets
