#pragma once

#include <fmt/format.h>

#include <convoy/detail/event_set.hpp>

#include "batch/batch.hpp"
#include "loading/log.hpp"

namespace convoy::detail {

/// Warns once if a source gives two events that would draw the same random numbers.
class RepeatFinder final : public Observer {
 public:
  explicit RepeatFinder(Log log) : log_(std::move(log)) {}

 private:
  void batchCommitted(const Batch& batch) override {
    for (int event = 0; !warned_ && event < batch.extent().size; ++event) {
      const EventHeader& header = batch.events.header(event);
      if (header.key != 0 || batch.events.outcomes(0)[event] != Outcome::Passed ||
          seen_.insert(header.run, header.number))
        continue;
      warned_ = true;
      log_(Level::Warning,
           fmt::format("the source gives event {} of run {} twice, and both get the same random "
                       "numbers; if they are different events, have it call distinguish",
                       header.number, header.run));
    }
  }

  Log log_;
  EventSet seen_{EventSet::fewPages};
  bool warned_ = false;
};

}  // namespace convoy::detail
