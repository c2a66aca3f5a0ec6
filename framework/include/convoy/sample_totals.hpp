#pragma once

#include <cstdint>
#include <optional>

namespace convoy {

/// What normalising a result needs to know of the events before any cut: an event stands for
/// `weight * crossSection->value / sumW` picobarns.
struct SampleTotals {
  struct CrossSection {
    double value = 0, error = 0;  ///< In pb.
  };

  std::int64_t events = 0;
  double sumW = 0;   ///< The sum of their weights.
  double sumW2 = 0;  ///< The sum of the squares of their weights.
  std::optional<CrossSection> crossSection{};

  /// Goes on with later events of the same input, whose estimate of the cross-section is better.
  SampleTotals& operator+=(const SampleTotals& later) {
    events += later.events;
    sumW += later.sumW;
    sumW2 += later.sumW2;
    if (later.crossSection) crossSection = later.crossSection;
    return *this;
  }
};

}  // namespace convoy
