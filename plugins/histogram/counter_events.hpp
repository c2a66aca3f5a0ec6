#pragma once

#include <convoy/batch.hpp>

namespace convoy::histogram {

/// Notices neighbouring events of one number and different weights. An NLO generator writes an
/// event and its counter-events so, and their errors do not add as those of independent events do.
class CounterEventFinder {
 public:
  CounterEventFinder() = default;
  /// If the events are known to have the same weight, only the two ends are looked at.
  CounterEventFinder(const EventBatch& batch, bool sameWeights)
      : first_(headerOf(batch[0])), last_(headerOf(batch[batch.size() - 1])) {
    for (int index = 1; !sameWeights && !found_ && index < batch.size(); ++index)
      found_ = areCounterEvents(headerOf(batch[index - 1]), headerOf(batch[index]));
  }

  /// Goes on with the events that `later` has seen.
  void add(const CounterEventFinder& later) {
    if (!later.first_) return;
    found_ |= later.found_ || (first_ && areCounterEvents(last_, *later.first_));
    if (!first_) first_ = later.first_;
    last_ = later.last_;
  }
  bool found() const { return found_; }

 private:
  struct Header {
    std::int64_t run, number;
    double weight;
  };

  static Header headerOf(const Event& event) {
    return {event.run(), event.number(), event.weight()};
  }
  static bool areCounterEvents(const Header& one, const Header& next) {
    return next.number == one.number && next.run == one.run &&
           std::islessgreater(next.weight, one.weight);
  }

  std::optional<Header> first_;
  Header last_{};
  bool found_ = false;
};

}  // namespace convoy::histogram
