#pragma once

#include "momentum.hpp"

namespace convoy::jets {

/// Divides rapidity and azimuth into tiles no smaller than the jet radius, so that all that is
/// within the radius of a point lies in the 3 x 3 tiles round it. Tiles are numbered along rapidity
/// first, so those are three runs of numbers. The outer tiles reach to infinite rapidity.
class Tiling {
 public:
  /// For points from `lowest` to `highest` in rapidity. There are at most `most` tiles.
  CONVOY_KERNEL Tiling(double lowest, double highest, double radius, int most)
      : lowest_(within(lowest, -edge, edge)) {
    const double span = within(within(highest, -edge, edge) - lowest_, 1, 2 * edge);
    const double size = std::fmax(radius * (1 + 1e-9), std::sqrt(span * 2 * pi / most));
    const auto rows = static_cast<int>(within(2 * pi / size, 1, most));
    const int mostColumns = most / rows;
    columns_ = static_cast<int>(within(span / size, 1, mostColumns));
    lastColumn_ = columns_ - 1;
    tiles_ = rows * columns_;
    rowsPerRadian_ = rows / (2 * pi);
    columnsPerUnit_ = columns_ / span;
  }

  CONVOY_KERNEL int tiles() const { return tiles_; }

  CONVOY_KERNEL int tileOf(double rapidity, double phi) const {
    const auto column =
        static_cast<int>(within((rapidity - lowest_) * columnsPerUnit_, 0, lastColumn_));
    const int rowStart = static_cast<int>((phi + pi) * rowsPerRadian_) * columns_;
    return (rowStart < tiles_ ? rowStart : rowStart - columns_) + column;
  }

  // These give the next tile in azimuth, round the circle.
  CONVOY_KERNEL int below(int tile) const {
    return tile - columns_ + (tile < columns_ ? tiles_ : 0);
  }
  CONVOY_KERNEL int above(int tile) const {
    return tile + columns_ - (tile + columns_ >= tiles_ ? tiles_ : 0);
  }

 private:
  /// Beyond this rapidity there are too few particles to need tiles of their own.
  static constexpr double edge = 8;

  CONVOY_KERNEL static double within(double value, double from, double to) {
    return value < from ? from : value > to ? to : value;
  }

  double lowest_, columnsPerUnit_;
  double lastColumn_, rowsPerRadian_;
  int columns_, tiles_;
};

}  // namespace convoy::jets
