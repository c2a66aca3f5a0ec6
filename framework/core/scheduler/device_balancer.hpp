#pragma once

#include <algorithm>
#include <vector>

#include "base/clock.hpp"

namespace convoy::detail {

/// Assigns each batch to the card that is likely to finish it first. Not thread-safe.
class DeviceBalancer {
 public:
  struct Assignment {
    int card = 0;
    double start = 0;
    double events = 0;  ///< Events in flight on that card, this batch included.
  };

  explicit DeviceBalancer(std::size_t cards) : cards_(cards) {}

  Assignment assign(int events) {
    // An idle card always gets one, or a slow first batch would rule it out for good.
    const auto wait = [&](const Load& load) {
      return load.events == 0 ? 0 : (load.events + events) * load.secondsEach;
    };
    const auto best = std::ranges::min_element(cards_, {}, wait);
    return {static_cast<int>(best - cards_.begin()), now(), best->events += events};
  }

  void finished(const Assignment& assignment, int events) {
    Load& load = cards_[assignment.card];
    load.events -= events;
    const double each = (now() - assignment.start) / assignment.events;
    load.secondsEach = load.secondsEach == unknown ? each : 0.8 * load.secondsEach + 0.2 * each;
  }

 private:
  static constexpr double unknown = 1e9;

  struct Load {
    double events = 0;
    double secondsEach = unknown;
  };
  std::vector<Load> cards_;
};

}  // namespace convoy::detail
