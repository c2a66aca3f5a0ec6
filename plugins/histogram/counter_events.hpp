#pragma once

#include <convoy/batch.hpp>

namespace convoy::histogram {

/// Notices neighbouring events of one number and different weights. An NLO generator writes an
/// event and its counter-events so, and their errors do not add as those of independent events do.
class CounterEventFinder {
 public:
  CounterEventFinder() = default;
  explicit CounterEventFinder(const EventBatch& batch) {
    for (int index = 0; index < batch.size(); ++index) {
      const Event event = batch[index];
      add({event.run(), event.number(), event.weight()});
    }
  }

  /// Goes on with the events that `later` has seen.
  void add(const CounterEventFinder& later) {
    if (!later.first_) return;
    add(*later.first_);
    last_ = later.last_;
    found_ |= later.found_;
  }
  bool found() const { return found_; }

 private:
  struct Header {
    std::int64_t run, number;
    double weight;
  };

  void add(const Header& next) {
    if (!first_) first_ = last_ = next;
    if (next.number == last_.number && next.run == last_.run &&
        std::islessgreater(next.weight, last_.weight))
      found_ = true;
    last_ = next;
  }

  std::optional<Header> first_;
  Header last_{};
  bool found_ = false;
};

}  // namespace convoy::histogram
