#include "steps/step.hpp"

#include <algorithm>

namespace convoy::detail {

void Step::reset() {
  pending_.store(predecessors_, std::memory_order_relaxed);
  round_ = 0;
  done_ = false;
  hostSeconds_ = waitedSeconds_ = 0;
  events.clear();
}

bool Step::proceed() noexcept {
  for (;;) {
    if (wait_) waitedSeconds_ += wait_->seconds();
    wait_.reset();
    for (const auto& [stream, guard] : awaited_) stream->markDrained();
    awaited_.clear();
    if (batch.halted() && !isDrain()) return true;
    if (done_) {
      if (!isDrain()) releaseMemory();
      return true;
    }
    holds_ = 1;  // The round's own, so that no other can be the last until the round has returned.
    done_ = true;  // It stays so if `advance` throws.
    if (isDrain()) {
      done_ = advance(round_++);
    } else {
      perform(Activity::Kind::Run, [this] { done_ = advance(round_++); });
    }
    if (holds_ > 1) {
      using enum Activity::Kind;
      wait_.emplace(batch.job.observers,
                    Activity{awaited_.empty() ? WaitForReply : WaitForDevice, node, &batch});
    }
    if (holds_.fetch_sub(1) > 1) return false;
  }
}

void Step::perform(Activity::Kind kind, const std::function<void()>& work) noexcept {
  Heartbeat& heartbeat = batch.job.workers.heartbeat();
  const ObservedActivity observed(batch.job.observers, {kind, node, &batch});
  heartbeat.enter(node);
  try {
    work();
  } catch (...) {
    batch.failures.recordException(node, Failure::unknownEvent, false);
  }
  heartbeat.enter(Heartbeat::idle);
  hostSeconds_ += observed.seconds();
}

bool Step::selectEvents() {
  const bool sink = planned.is(Kind::Sink);
  batch.events.select(node, sink ? batch.failures.failedEvents : std::span<Failure>(), events);
  return !events.empty();
}

void Step::setOutcomes(Outcome outcome) {
  Outcome* outcomes = batch.events.outcomes(node);
  if (std::ssize(events) == batch.extent().size) {
    std::fill_n(outcomes, events.size(), outcome);
  } else {
    for (const int event : events) outcomes[event] = outcome;
  }
}

/// Device memory goes to later work in this node's stream. A node with no events has not called
/// `joinStream`, so its stream has not waited for the last reader, and the batch keeps the memory.
void Step::releaseMemory() {
  if (batch.job.settings.debug) return;
  for (const int product : planned.releases) {
    if (batch.job.plan.products[product].space != Space::Device) {
      batch.release(product, nullptr);
    } else if (!events.empty()) {
      batch.release(product, &recorder().spares);
    }
  }
}

void Step::dropHold() {
  if (holds_.fetch_sub(1) == 1) batch.job.workers.offer(resume_);
}

void Step::awaitStream(StreamRecorder& stream) {
  stream.submit();
  if (!stream.busy()) return;
  PooledDevice& device = batch.device();
  Guard& guard = *awaited_.emplace_back(&stream, device.record(stream.useStream())).second;
  addHold();
  device.completion().watch(guard, *this);
}

void Step::guardReached(const std::exception_ptr& error) noexcept {
  try {
    if (error) std::rethrow_exception(error);
  } catch (...) {
    batch.failures.recordException(node, Failure::unknownEvent, false);
  }
  dropHold();
}

// A failure concerns every module, so nodes that can only fail an event write into the mask that
// they inherit. A filter concerns only the modules behind it, so it needs a mask of its own.
void Step::joinStream() {
  Batch::DeviceWork& own = batch.workOf(node);
  std::vector<MaskWord*> masks;
  for (const int earlier : planned.follows) {
    const Batch::DeviceWork& theirs = batch.workOf(earlier);
    if (batch.job.plan.nodes[earlier].stream != planned.stream)
      recorder().useStream().wait(*theirs.guard);
    if (theirs.mask != nullptr && std::ranges::count(masks, theirs.mask) == 0)
      masks.push_back(theirs.mask);
  }
  recorder().beginNode(node, own.traffic);
  if (masks.size() == 1 && !planned.is(Kind::Filter)) {
    own.mask = masks[0];
  } else if (!masks.empty()) {
    ensureMask();
    recorder().setMask(nullptr);
    for (MaskWord* mask : masks)
      recorder().recordOwn(MaskMerge{mask, own.mask}, batch.extent().size);
    recorder().endMerging();
  }
  recorder().setMask(own.mask);
}

MaskWord* Step::ensureMask() {
  MaskWord*& mask = batch.workOf(node).mask;
  if (mask != nullptr) return mask;
  mask = static_cast<MaskWord*>(batch.allocateFor(node, Failure::unknownEvent, [&] {
    return recorder().stage(nullptr, batch.extent().size * sizeof(MaskWord));
  }));
  recorder().setMask(mask);
  return mask;
}

void Step::dropMaskedEvents() {
  if (batch.workOf(node).mask == nullptr) return;
  Outcome* outcomes = batch.events.outcomes(node);
  std::erase_if(events, [&](int event) {
    const bool masked = planned.openFilters.empty() ? batch.events.hasAlarm(event)
                                                    : batch.events.isMasked(node, event);
    if (masked) outcomes[event] = Outcome::NotRun;
    return masked;
  });
}

void Step::endNode() {
  if (!planned.submittedByNext) recorder().submit();
  if (planned.guarded) batch.workOf(node).guard = batch.device().record(recorder().useStream());
}

}  // namespace convoy::detail
