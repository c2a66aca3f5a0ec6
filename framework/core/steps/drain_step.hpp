#pragma once

#include "steps/step.hpp"

namespace convoy::detail {

/// Waits until every stream of the batch has run dry. Memory is thus never reused under a kernel,
/// not even under one whose product nobody reads, or one of a batch that has failed.
class DrainStep final : public Step {
 public:
  DrainStep(Batch& batch, bool settles) : Step(batch, 0), settles_(settles) {}

 private:
  bool isDrain() const override { return true; }

  bool advance(int round) override {
    if (round > 0) {
      if (!settles_ || batch.halted()) return true;
      batch.events.settle(batch.failures.failedEvents);
      // Failures are told by the events' numbers, and reading those may yet halt the batch.
      if (!batch.failures.failedEvents.empty()) batch.events.headers();
      return true;
    }
    for (StreamRecorder& stream : batch.streams) {
      if (batch.halted()) stream.abandon();
      // The first try submits, and may fail. That drops the recorded calls, so the second only
      // waits.
      if (!tryToAwait(stream)) tryToAwait(stream);
    }
    return false;
  }

  bool tryToAwait(StreamRecorder& stream) try {
    awaitStream(stream);
    return true;
  } catch (...) {
    batch.failures.recordException(node, Failure::unknownEvent, false);
    stream.abandon();
    return false;
  }

  const bool settles_;
};

}  // namespace convoy::detail
