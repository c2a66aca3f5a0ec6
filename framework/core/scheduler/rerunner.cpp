#include "scheduler/rerunner.hpp"

#include <algorithm>

namespace convoy::detail {

bool Rerunner::takeIfOutOfMemory(Slot& slot) {
  Batch& batch = slot.batch;
  std::optional<Failure> failure = batch.failures.batchError();
  if (!failure || failure->kind != Failure::Kind::OutOfMemory) return false;
  if (batch.extent().hasAllMemory) {
    batch.failures.clear();
    batch.failures.record({Failure::Kind::Event, failure->node, 0, failure->cause});
    return false;
  }
  abandon(slot);
  if (slot.alone) slot.limit = batch.extent().size / 2;
  // Batches that run out of memory together count as one shortage.
  if (!std::exchange(active_, true) || slot.alone) sizer_.ranOutOfMemory(batch.extent().size);
  return true;
}

Slot* Rerunner::next(const std::deque<Slot*>& inFlight) {
  active_ &= !inFlight.empty();
  const auto stopped = [](const Slot* slot) {
    return slot->state == Slot::State::Finished || slot->state == Slot::State::AwaitingRerun;
  };
  if (!active_ || inFlight.front()->state != Slot::State::AwaitingRerun ||
      !std::ranges::all_of(inFlight, stopped))
    return nullptr;

  for (Slot* other : inFlight) {
    if (other->state == Slot::State::Finished) abandon(*other);
  }
  job_.conditions->freeMemory();
  Slot& slot = *inFlight.front();
  if (!std::exchange(slot.alone, true)) slot.limit = std::min(slot.limit, sizer_.batchSize());
  // A single event needs blocks of exactly its size, which a spare one may exceed.
  if (std::min(slot.limit, slot.eventsLeft()) == 1) {
    for (const auto& device : job_.devices) device->memory().trim();
  }
  return &slot;
}

void Rerunner::goOn(Slot& slot) {
  slot.limit *= 2;  // Otherwise one large event would make all those after it run one at a time.
  slot.state = Slot::State::AwaitingRerun;
}

void Rerunner::abandon(Slot& slot) const {
  job_.observers.notify(&Observer::batchAbandoned, slot.batch);
  slot.traversal.close();
  slot.state = Slot::State::AwaitingRerun;
}

}  // namespace convoy::detail
