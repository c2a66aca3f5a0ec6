#pragma once

#include <fmt/format.h>

#include <convoy/services/event_set.hpp>

#include "batch/batch.hpp"

namespace convoy::detail {

/// Notices if a source gives two events that draw the same random numbers. It needs
/// `RunSettings::readsHeaders`.
class RepeatFinder final : public Observer {
 public:
  void throwIfFound() const {
    if (!repeat_) return;
    throw Error(
        fmt::format("the source gives event {} of run {} twice, and both get the same random "
                    "numbers; have it call distinguish, and leave unique_numbers unset",
                    repeat_->number, repeat_->run));
  }

 private:
  void batchCommitted(const Batch& batch) override {
    for (int event = 0; !repeat_ && event < batch.extent().size; ++event) {
      const EventHeader& header = batch.events.knownHeaders()[event];
      if (header.key == 0 && batch.events.outcomes(0)[event] == Outcome::Passed &&
          !seen_.insert(header.run, header.number))
        repeat_ = header;
    }
  }

  EventSet seen_{EventSet::fewPages};
  std::optional<EventHeader> repeat_;
};

}  // namespace convoy::detail
