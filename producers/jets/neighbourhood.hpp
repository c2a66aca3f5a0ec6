#pragma once

#include "tiling.hpp"
#include "workspace.hpp"

namespace convoy::jets {

/// The places in the 3 x 3 tiles round one tile, and those of all strays.
class Neighbourhood {
 public:
  CONVOY_KERNEL Neighbourhood(const int* starts, const Tiling& tiling, Tiling::Tile tile,
                              const Strays& strays)
      : strays_(strays) {
    const auto placesOf = [&](int step) -> Tiling::Run {
      const Tiling::Run tiles = tiling.neighbours(tile, step);
      return {starts[tiles.first], starts[tiles.end]};
    };
    const Tiling::Run level = placesOf(0), below = placesOf(-1), above = placesOf(1);
    ends_[0] = level.end - level.first;
    ends_[1] = ends_[0] + below.end - below.first;
    ends_[2] = ends_[1] + above.end - above.first;
    size_ = ends_[2] + strays.size;
    shifts_ = {level.first, below.first - ends_[0], above.first - ends_[1]};
  }

  /// A warp takes them as one list, so that it waits for memory once and not four times.
  CONVOY_KERNEL int size() const { return size_; }
  CONVOY_KERNEL int operator[](int k) const {
    if (k >= ends_[2]) return strays_[k - ends_[2]];
    return k + (k < ends_[0] ? shifts_[0] : k < ends_[1] ? shifts_[1] : shifts_[2]);
  }

  /// This is faster for a single thread.
  template <class Visitor>
  CONVOY_KERNEL void visitAll(const Visitor& visitor) const {
    for (int k = 0; k < ends_[0]; ++k) visitor(k + shifts_[0]);
    for (int k = ends_[0]; k < ends_[1]; ++k) visitor(k + shifts_[1]);
    for (int k = ends_[1]; k < ends_[2]; ++k) visitor(k + shifts_[2]);
    for (int k = ends_[2]; k < size_; ++k) visitor(strays_[k - ends_[2]]);
  }

 private:
  Strays strays_;
  std::array<int, 3> ends_{};    ///< Of each row of tiles, in the list.
  std::array<int, 3> shifts_{};  ///< From an index in the list to a place.
  int size_ = 0;
};

}  // namespace convoy::jets
