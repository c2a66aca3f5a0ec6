#pragma once

#include "workspace.hpp"

namespace convoy::jets {

/// Looks for the best partner of the point in one place.
struct Search {
  CONVOY_KERNEL Search(const Point& point, int place, double radius2)
      : point(point), place(place), radius2(radius2), distance(point.scale * radius2) {}

  /// Infinite beyond the radius.
  CONVOY_KERNEL double distanceTo(const Point& candidate) const {
    const double across = point.rapidity - candidate.rapidity;
    const double turn = std::abs(point.phi - candidate.phi);
    const double around = turn < 2 * pi - turn ? turn : 2 * pi - turn;
    const double angle2 = across * across + around * around;
    const bool merged = point.constituents > 1;
    const double scale = merged && candidate.scale < point.scale ? candidate.scale : point.scale;
    return angle2 < radius2 ? angle2 * scale : HUGE_VAL;
  }

  CONVOY_KERNEL void consider(int other, const Point& candidate) {
    const double found = distanceTo(candidate);
    if (found < distance && other != place) {
      distance = found;
      partner = other;
    }
  }

  Point point;
  int place;
  double radius2;
  double distance;
  int partner = none;  ///< That stands for the beam.
};

}  // namespace convoy::jets
