#pragma once

#include <algorithm>
#include <vector>

#include "core/clock.hpp"

namespace convoy::detail {

/// Deals batches to cards: each to the one that is likely to finish it first. Not thread-safe.
class Dealer {
 public:
  struct Hand {
    int card = 0;
    double start = 0;
    double events = 0;  ///< That the card had, with these.
  };

  explicit Dealer(std::size_t cards) : cards_(cards) {}

  Hand deal(int events) {
    // An idle card always gets one, or a slow first batch would rule it out for good.
    const auto wait = [&](const Load& load) {
      return load.events == 0 ? 0 : (load.events + events) * load.secondsEach;
    };
    const auto best = std::ranges::min_element(cards_, {}, wait);
    return {static_cast<int>(best - cards_.begin()), now(), best->events += events};
  }

  void finished(const Hand& hand, int events) {
    Load& load = cards_[hand.card];
    load.events -= events;
    const double each = (now() - hand.start) / hand.events;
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
