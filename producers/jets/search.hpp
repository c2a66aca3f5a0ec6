#pragma once

#include "workspace.hpp"

namespace convoy::jets {

/// Looks for the best partner of the point in one place.
struct Search {
  CONVOY_KERNEL Search(const Point& point, int place, double radius)
      : point(point), place(place), radius2(radius * radius), distance(point.scale * radius2) {}

  CONVOY_KERNEL void consider(int other, const Point& candidate) {
    const double across = point.rapidity - candidate.rapidity;
    const double turn = std::abs(point.phi - candidate.phi);
    const double around = turn < 2 * pi - turn ? turn : 2 * pi - turn;
    const double angle2 = across * across + around * around;
    const bool merged = point.constituents > 1;
    const double found =
        angle2 * (merged && candidate.scale < point.scale ? candidate.scale : point.scale);
    if (found < distance && angle2 < radius2 && other != place) {
      distance = found;
      partner = other;
      partnerConstituents = candidate.constituents;
    }
  }

  Point point;
  int place;
  double radius2;
  double distance;
  int partner = none;  ///< That stands for the beam.
  int partnerConstituents = 0;
};

}  // namespace convoy::jets
