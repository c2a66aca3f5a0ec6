#include "scheduler/scheduler.hpp"

#include <algorithm>

namespace convoy::detail {

namespace {

int countSinks(const Plan& plan) {
  return static_cast<int>(
      std::ranges::count_if(plan.nodes, [](const Node& node) { return node.is(Kind::Sink); }));
}

}  // namespace

Scheduler::Scheduler(JobState& job, BatchSizer& sizer, const InputRange& range,
                     std::int64_t mostSkipped, const std::atomic<bool>& cancelled)
    : job_(job),
      cancelled_(cancelled),
      reader_(job, range),
      sinkQueues_(
          job.workers, countSinks(job.plan), [this](Slot& slot, int sink) { commit(slot, sink); },
          [this](Slot& slot) { retire(slot); }),
      sizer_(sizer),
      balancer_(job.devices.size()),
      rerunner_(job, sizer),
      skipsLeft_(mostSkipped) {}

Scheduler::Result Scheduler::run() {
  using namespace std::chrono_literals;
  Lock lock(mutex_);
  for (admit(); !inFlight_.empty() || !claimsNoMore(); admit()) {
    // A source that has paused once is asked again often.
    changed_.wait_for(lock, sourceHasPaused_ ? 1ms : 50ms);
    const Status status{committed_, share_, failure_, job_.workers.heartbeats()};
    lock.unlock();
    job_.observers.notify(&Observer::tick, status);
    lock.lock();
    if (source_ == Next::Later) source_ = Next::Event;
  }
  lock.unlock();
  job_.workers.join();
  return {failure_ ? failure_ : inputFailure_, source_ != Next::End, reader_.waitedSeconds()};
}

void Scheduler::admit() {
  if (claiming_ || rerunner_.active() || source_ == Next::Later || claimsNoMore()) return;
  if (std::ssize(inFlight_) >= sizer_.allowedInFlight()) return;
  if (free_.empty()) {
    free_.push_back(&slots_.emplace_back(job_, static_cast<int>(slots_.size()),
                                         [this](Slot& slot) { finished(slot); }));
  }
  Slot& slot = *inFlight_.emplace_back(free_.back());
  free_.pop_back();
  slot.state = Slot::State::Claiming;
  slot.limit = sizer_.nextBatch();
  slot.committed = 0;
  slot.alone = false;
  claiming_ = true;
  job_.workers.offer([this, &slot] { claim(slot); });
}

void Scheduler::claim(Slot& slot) {
  SourceReader::Result input = reader_.claim(slot.batch, slot.traversal.source().stageData(),
                                             slot.limit, sizer_.claimSeconds());
  Lock lock(mutex_);
  slot.input = std::move(input);
  claiming_ = false;
  noteClaim(slot.input);
  if (slot.input.count > 0) {
    admit();
    start(slot, lock);
    return;
  }
  free(slot);
  dispatch(lock, false);
}

void Scheduler::noteClaim(const SourceReader::Result& input) {
  if (input.stop == Next::Later && !std::exchange(sourceHasPaused_, true)) changed_.notify_one();
  source_ = input.stop;
  sizer_.setLeastSize(input.leastBatch);
  if (input.error) {
    const std::int64_t position = input.position + input.count;
    inputFailure_ = {Failure::Kind::Input, 0, {position, position}, {}, *input.error};
  }
}

void Scheduler::start(Slot& slot, Lock& lock) {
  const int size = std::min(slot.limit, slot.eventsLeft());
  slot.state = Slot::State::Running;
  slot.assignment = balancer_.assign(size);
  lock.unlock();
  slot.batch.open({slot.assignment.device, slot.input.position + slot.committed, size,
                   slot.alone && size == 1});
  job_.observers.notify(&Observer::batchBegan, slot.batch);
  slot.traversal.source().setFirstInClaim(slot.committed);
  slot.traversal.start();
}

void Scheduler::finished(Slot& slot) {
  Lock lock(mutex_);
  balancer_.finished(slot.assignment, slot.batch.extent().size);
  if (!rerunner_.takeIfOutOfMemory(slot)) {
    slot.state = Slot::State::Finished;
    if (const auto failure = slot.batch.failures.batchError()) fail(slot, *failure);
  }
  dispatch(lock, true);
}

void Scheduler::dispatch(Lock& lock, bool mayCommit) {
  using enum Slot::State;
  for (Slot* slot : inFlight_) {
    if (slot->state == Finished && chargeFailures(*slot)) {
      slot->state = Committing;
      sinkQueues_.push(*slot);
    }
    // If this slot has more events to run again, later slots must not overtake them.
    if (slot->state != Committing || slot->batch.extent().size < slot->eventsLeft()) break;
  }
  if (job_.aborted) {
    for (Slot* slot : std::deque(inFlight_)) {
      if (slot->state == Finished || slot->state == AwaitingRerun) free(*slot);
    }
  } else if (Slot* again = rerunner_.next(inFlight_)) {
    for (Slot& slot : slots_) slot.traversal.freeMemory();
    again->state = Running;
    job_.workers.offer([this, again] {
      Lock own(mutex_);
      start(*again, own);
    });
  }
  admit();
  if (inFlight_.empty() && claimsNoMore()) changed_.notify_one();
  lock.unlock();
  sinkQueues_.wake(mayCommit);
}

bool Scheduler::chargeFailures(Slot& slot) {
  if (job_.aborted) return false;
  const std::vector<Failure>& failures = slot.batch.failures.failedEvents;
  // The batches before one that ends the job are written first, as a serial run would.
  if (std::ssize(failures) > skipsLeft_ && &slot != inFlight_.front()) return false;
  for (const Failure& failure : failures) {
    if (skipsLeft_-- == 0) {
      fail(slot, failure);
      return false;
    }
    job_.observers.notify(&Observer::eventSkipped, slot.batch.incidentOf(failure));
  }
  return true;
}

void Scheduler::commit(Slot& slot, int sink) {
  const Batch& batch = slot.batch;
  if (batch.halted() || std::ssize(batch.failures.failedEvents) == batch.extent().size) return;
  slot.traversal.sinks()[sink]->commit();
  if (!batch.failures.hasBatchError()) return;
  const Lock lock(mutex_);
  fail(slot, *batch.failures.batchError());
}

void Scheduler::retire(Slot& slot) {
  const int events = slot.batch.extent().size;
  if (!slot.batch.halted()) job_.observers.notify(&Observer::batchCommitted, slot.batch);
  std::vector<NodeCost> costs = slot.traversal.costs();
  costs[0].seconds += slot.input.seconds * events / slot.input.count;
  const std::size_t bytes = slot.traversal.close();
  std::size_t memory = 0;
  for (const auto& device : job_.devices) memory += device->memory().limit();

  Lock lock(mutex_);
  sizer_.completed(events, costs, slot.traversal.longestWait(), bytes, memory);
  committed_ += events;
  share_ = slot.input.share;
  slot.committed += events;
  slot.eventsLeft() > 0 ? Rerunner::goOn(slot) : free(slot);
  if (source_ == Next::Later) source_ = Next::Event;  // It may have waited for this very batch.
  dispatch(lock, false);
}

void Scheduler::free(Slot& slot) {
  slot.traversal.close();
  std::erase(inFlight_, &slot);
  free_.push_back(&slot);
}

void Scheduler::fail(Slot& slot, const Failure& failure) {
  job_.aborted = true;
  if (failure_) return;
  failure_ = slot.batch.incidentOf(failure);
  if (failure.kind != Failure::Kind::Device ||
      (job_.settings.debug && failure.event != Failure::unknownEvent))
    return;
  // Unless each launch was waited for, any kernel in flight may have caused a fault.
  failure_->header.reset();
  failure_->events.first = inFlight_.front()->input.position + inFlight_.front()->committed;
  for (const Slot* other : inFlight_) {
    if (other->state != Slot::State::Claiming)
      failure_->events.last = other->input.position + other->input.count - 1;
  }
}

}  // namespace convoy::detail
