#pragma once

#include "momentum.hpp"

namespace convoy::jets {

/// Divides rapidity and azimuth into tiles no smaller than the jet radius, so that all that is
/// within the radius of a point lies in the 3 x 3 tiles round it. Tiles are numbered along rapidity
/// first, so those are three runs of numbers. The outer tiles reach to infinite rapidity.
class Tiling {
 public:
  struct Tile {
    int column, row;
  };

  /// For points from `lowest` to `highest` in rapidity. There are at most `most` tiles.
  CONVOY_KERNEL Tiling(double lowest, double highest, double radius, int most)
      : lowest_(within(lowest, -edge, edge)) {
    const double span = within(within(highest, -edge, edge) - lowest_, 1, 2 * edge);
    const double size = std::fmax(radius * (1 + 1e-9), std::sqrt(span * 2 * pi / most));
    rows_ = static_cast<int>(within(2 * pi / size, 1, most));
    const int mostColumns = most / rows_;
    columns_ = static_cast<int>(within(span / size, 1, mostColumns));
    rowsPerRadian_ = rows_ / (2 * pi);
    columnsPerUnit_ = columns_ / span;
  }

  CONVOY_KERNEL int tiles() const { return rows_ * columns_; }
  CONVOY_KERNEL int numberOf(Tile tile) const { return tile.row * columns_ + tile.column; }

  CONVOY_KERNEL Tile tileOf(double rapidity, double phi) const {
    return {static_cast<int>(within((rapidity - lowest_) * columnsPerUnit_, 0, columns_ - 1)),
            static_cast<int>(within((phi + pi) * rowsPerRadian_, 0, rows_ - 1))};
  }

  struct Run {
    int first, end;
  };
  /// The numbers of the neighbours in the row `step` (-1, 0 or 1) away. No tile is in two runs.
  CONVOY_KERNEL Run neighbours(Tile tile, int step) const {
    if (step != 0 && rows_ < (step < 0 ? 3 : 2)) return {0, 0};
    const int row = tile.row + step < 0        ? rows_ - 1
                    : tile.row + step == rows_ ? 0
                                               : tile.row + step;
    return {numberOf({tile.column > 0 ? tile.column - 1 : 0, row}),
            numberOf({tile.column + 2 < columns_ ? tile.column + 2 : columns_, row})};
  }

 private:
  /// Beyond this rapidity there are too few particles to need tiles of their own.
  static constexpr double edge = 8;

  CONVOY_KERNEL static double within(double value, double from, double to) {
    return value < from ? from : value > to ? to : value;
  }

  double lowest_;
  double rowsPerRadian_, columnsPerUnit_;
  int rows_, columns_;
};

}  // namespace convoy::jets
