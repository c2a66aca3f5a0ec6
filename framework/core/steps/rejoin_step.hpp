#pragma once

#include <algorithm>

#include "steps/step.hpp"

namespace convoy::detail {

/// Serves an optional input. It passes the events for which the product was not made too, and
/// leaves their `TableRef`s empty. If kernels may have rejected some, it waits to learn which, so
/// that later nodes inherit no mask.
class RejoinStep final : public Step {
 public:
  using Step::Step;

 private:
  bool advance(int round) override {
    const int maker = planned.after[0];
    const Outcome* made = batch.events.outcomes(maker);
    MaskWord*& mask = batch.workOf(node).mask;
    if (round == 0) {
      if (!selectEvents()) return true;
      // A maker without events has recorded no guard to wait for.
      if (planned.onDevice &&
          std::ranges::any_of(events, [&](int event) { return made[event] == Outcome::Passed; }))
        joinStream();
      if (mask != nullptr) {
        awaitStream(recorder());
        return false;
      }
    }
    const ProductRows& from = batch.products[planned.inputs[0]];
    TableRef* to = batch.products[planned.outputs[0]].beginEvents(batch.extent().size);
    Outcome* outcomes = batch.events.outcomes(node);
    for (const int event : events) {
      if (made[event] == Outcome::Passed &&
          (mask == nullptr || !batch.events.isMasked(node, event)))
        to[event] = from.of(event);
      outcomes[event] = batch.events.hasFailedIn(maker, event) ? Outcome::NotRun : Outcome::Passed;
    }
    mask = nullptr;
    if (planned.onDevice) endNode();
    return true;
  }
};

}  // namespace convoy::detail
