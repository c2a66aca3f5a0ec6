#include "run/step.hpp"

#include "core/clock.hpp"
#include "run/stint.hpp"
#include "run/traversal.hpp"

namespace convoy::detail {

Step::Step(Traversal& traversal, int node)
    : batch(traversal.batch), node(node), traversal_(traversal) {}

void Step::run() noexcept { traversal_.runFrom(this); }

bool Step::proceed() noexcept {
  for (;;) {
    if (const double since = waitingSince_.exchange(0, std::memory_order_relaxed);
        since > 0 && awaited_.empty()) {
      batch.tallies[node].waitSeconds += now() - since;
    }
    for (const auto& [lane, guard] : awaited_) lane->markDrained();
    awaited_.clear();
    if (done_ || (batch.halted() && !essential())) return true;

    Activity& activity = batch.commons.workers.activity();
    activity.enter(node);
    holds_ = 1;
    try {
      const Stint stint(batch, essential() ? Stint::nobody : node);
      done_ = advance(round_++);
    } catch (...) {
      batch.blame(node, -1);
      done_ = true;
    }
    activity.leave();
    if (holds_ > 1) waitingSince_.store(now(), std::memory_order_relaxed);
    if (holds_.fetch_sub(1) > 1) return false;
  }
}

void Step::dropHold() {
  if (holds_.fetch_sub(1) == 1) batch.commons.workers.enqueue(*this);
}

void Step::awaitLane(Lane& lane) {
  if (!lane.busy()) return;
  Guard& guard = *awaited_.emplace_back(&lane, batch.card->record(lane.stream())).second;
  addHold();
  batch.card->completion().watch(guard, *this);
}

void Step::guardReached(const std::exception_ptr& error) noexcept {
  try {
    if (error) std::rethrow_exception(error);
  } catch (...) {
    batch.blame(node, -1);
  }
  dropHold();
}

Lane& Step::enterLane(int round) {
  const Node& planned = batch.plan.nodes[node];
  Lane& lane = batch.lanes[planned.lane];
  if (round == 0) {
    for (const int maker : planned.waits) lane.stream().wait(*batch.guards[maker]);
  }
  lane.beginRound(node, batch.commons.rangeOf(node));
  if (batch.timed) lane.recordTime();
  return lane;
}

void Step::leaveLane() {
  if (batch.timed) batch.lanes[batch.plan.nodes[node].lane].recordTime();
}

void Step::publish() {
  const Node& planned = batch.plan.nodes[node];
  Lane& lane = batch.lanes[planned.lane];
  if (!planned.deferred) lane.submit();
  if (planned.guarded) batch.guards[node] = batch.card->record(lane.stream());
}

}  // namespace convoy::detail
