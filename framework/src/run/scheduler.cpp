#include "run/scheduler.hpp"

#include <algorithm>
#include <cmath>
#include <fmt/format.h>
#include <utility>

#include "core/clock.hpp"
#include "core/text.hpp"
#include "run/profile_range.hpp"

namespace convoy::detail {

namespace {

using namespace std::chrono_literals;

int threadsOf(const JobOptions& options) { return options.threads->value_or(Workers::available()); }

Pacer::Setup paceOf(const JobOptions& options, const Plan& plan, const Cards& cards) {
  return {.fixedSize = *options.batch,
          .threads = threadsOf(options),
          .cards = static_cast<int>(cards.size()),
          .asynchronous = cards[0]->traits().asynchronous && plan.lanes > 0,
          .serial = *options.debug};
}

}  // namespace

Scheduler::Slot::Slot(Scheduler& scheduler)
    : scheduler(scheduler),
      traversal(scheduler.commons_, [this] { this->scheduler.finished(*this); }),
      records(batch.plan.nodes[0].instance->type->makeRecords()) {}

void Scheduler::Slot::run() noexcept {
  if (state == State::Reading) {
    scheduler.read(*this);
  } else {
    traversal.start(*records, committed);
  }
}

Scheduler::Scheduler(const Pipeline& pipeline, const Plan& plan, const Cards& cards,
                     const Control& control)
    : pipeline_(pipeline),
      cards_(cards),
      control_(control),
      commons_(plan, pipeline.options(), threadsOf(pipeline.options()), control.accounts),
      reader_(commons_, control.sourcePosition),
      ledger_(commons_, cards),
      pacer_(paceOf(pipeline.options(), plan, cards)),
      dealer_(cards.size()) {}

Report Scheduler::run() {
  const double start = now();
  Watchdog watchdog(commons_);
  Lock lock(mutex_);
  for (;;) {
    if (source_ == Next::Later) source_ = Next::Event;
    admit();
    if (order_.empty() && (source_ == Next::End || failure_ || signal_ != 0)) break;
    idle_.wait_for(lock, sourceHasWaited_ ? 1ms : 50ms);
    watch(watchdog);
    if (control_.progress) {
      const Progress progress{progress_.events, now() - start, progress_.share};
      lock.unlock();
      control_.progress(progress);
      lock.lock();
    }
  }
  lock.unlock();
  commons_.workers.join();
  if (failure_) throw Error(*failure_);
  Report report = ledger_.finish();
  report.signal = source_ == Next::End ? 0 : signal_;
  return report;
}

void Scheduler::admit() {
  if (control_.signal != nullptr) signal_ = *control_.signal;
  if (reading_ || recovering_ || failure_ || signal_ != 0 || source_ != Next::Event) return;
  if (std::ssize(order_) >= pacer_.inFlight()) return;
  if (free_.empty()) free_.push_back(&slots_.emplace_back(*this));
  Slot& slot = *free_.back();
  free_.pop_back();
  order_.push_back(&slot);
  slot.state = Slot::State::Reading;
  slot.window = pacer_.batchSize();
  slot.committed = 0;
  slot.alone = false;
  reading_ = true;
  commons_.workers.enqueue(slot);
}

void Scheduler::read(Slot& slot) {
  Reader::Result input = [&] {
    const ProfileRange range(cards_[0]->device(), commons_.rangeOf(0));
    return reader_.read(*slot.records, slot.window, pacer_.fillSeconds());
  }();
  Lock lock(mutex_);
  slot.input = std::move(input);
  reading_ = false;
  source_ = slot.input.stop;
  if (source_ == Next::Later && !std::exchange(sourceHasWaited_, true)) idle_.notify_one();
  if (slot.input.count == 0) {
    slot.state = Slot::State::Finished;
    commitInOrder(lock);
    return;
  }
  open(slot);
  admit();
  lock.unlock();
  slot.traversal.start(*slot.records, 0);
}

void Scheduler::open(Slot& slot) {
  slot.state = Slot::State::Running;

  const int size = std::min(slot.window, slot.input.count - slot.committed);
  slot.hand = dealer_.deal(size);
  slot.batch.open(*cards_[slot.hand.card], slot.input.position + slot.committed, size,
                  slot.alone && size == 1);
  slot.batch.timed = ledger_.wantsTiming();
}

void Scheduler::finished(Slot& slot) {
  Batch& batch = slot.batch;
  if (batch.halt && batch.halt->kind == Failure::Kind::Starved && batch.hasAllMemory) {
    batch.lost.insert_or_assign(0, *std::exchange(batch.halt, std::nullopt));  // It will never fit.
  }
  const bool starved = batch.halt && batch.halt->kind == Failure::Kind::Starved;
  if (starved) batch.close();

  Lock lock(mutex_);
  dealer_.finished(slot.hand, batch.size);
  slot.state = starved ? Slot::State::Starved : Slot::State::Finished;
  if (starved) {
    if (slot.alone) slot.window = batch.size / 2;
    if (!std::exchange(recovering_, true) || slot.alone) pacer_.starved();
  } else if (batch.halt) {
    const bool untraced = batch.halt->kind == Failure::Kind::Device &&
                          (!*commons_.options.debug || batch.halt->event < 0);
    fail(untraced
             ? describeDeviceFault(batch.plan, batch.halt->message, inFlight(), control_.command)
             : describeFailure(batch, *batch.halt));
  }
  commitInOrder(lock);
}

void Scheduler::commitInOrder(Lock& lock) {
  using enum Slot::State;
  const auto active = [](const Slot* slot) {
    return slot->state == Reading || slot->state == Running;
  };
  while (!committing_ && !order_.empty() && !active(order_.front())) {
    Slot& slot = *order_.front();
    if (slot.state == Starved && !failure_) {
      if (std::ranges::none_of(order_, active)) retry(slot);
      return;
    }
    commit(slot, lock);
    if (slot.committed < slot.input.count && !failure_) {
      slot.state = Starved;
      continue;
    }
    order_.pop_front();
    free_.push_back(&slot);
    recovering_ &= !order_.empty();
    if (slot.committed > 0 && source_ == Next::Later) source_ = Next::Event;
    admit();
  }
  if (order_.empty() && (source_ != Next::Later || failure_)) idle_.notify_one();
}

void Scheduler::commit(Slot& slot, Lock& lock) {
  const bool wanted = !failure_;
  const int events = slot.input.count > 0 ? slot.batch.size : 0;
  committing_ = true;
  lock.unlock();
  const auto problem = wanted ? deliver(slot) : std::nullopt;
  const std::size_t bytes = slot.batch.close();
  lock.lock();
  committing_ = false;

  if (problem) fail(*problem);
  slot.committed += events;
  if (events == 0 || failure_) return;
  std::size_t memory = 0;
  for (const auto& card : cards_) memory += card->memory().limit();
  pacer_.completed(events, slot.hostSeconds, bytes, memory);
  progress_ = {progress_.events + events, 0, slot.input.progress};
}

void Scheduler::retry(Slot& slot) {
  for (Slot* other : order_) {
    if (other->input.count == 0) continue;
    other->batch.close();
    other->state = Slot::State::Starved;
  }
  for (auto& [node, conditions] : commons_.conditions) conditions.dropUploads();
  if (!slot.alone) slot.window = std::min(slot.window, pacer_.batchSize());
  slot.alone = true;
  open(slot);
  if (slot.batch.size == 1) slot.batch.card->memory().trim();  // A spare block may be too large.
  commons_.workers.enqueue(slot);
}

std::optional<std::string> Scheduler::deliver(Slot& slot) {
  Batch& batch = slot.batch;
  const JobOptions& options = commons_.options;
  if (slot.committed == 0) ledger_.addRead(slot.input);
  if (slot.input.count > 0) {
    for (const auto& [event, failure] : batch.lost) {
      std::string message = describeFailure(batch, failure);
      if (*options.onError == JobOptions::OnError::Stop) return message;
      if (const auto excess = options.tooManyErrors(++lost_))
        return fmt::format("{}; the last: {}", *excess, message);
      pipeline_.log(Level::Warning, "skipping an event: " + message);
    }
    if (std::ssize(batch.lost) < batch.size) slot.traversal.write();
    if (batch.halt) return describeFailure(batch, *batch.halt);
    try {
      slot.hostSeconds =
          ledger_.addBatch(batch) + slot.input.seconds * batch.size / slot.input.count;
    } catch (...) {
      const Lock lock(mutex_);
      return describeDeviceFault(batch.plan, currentError(), inFlight(), control_.command);
    }
    if (slot.committed + batch.size < slot.input.count) return std::nullopt;
  }
  if (!slot.input.error) return std::nullopt;
  return fmt::format("{} failed at position {} of the input: {}", batch.plan.nodes[0].title(),
                     slot.input.position + slot.input.count, *slot.input.error);
}

void Scheduler::fail(const std::string& message) {
  constexpr double patience = 5;
  if (!failure_) {
    failure_ = message;
    tellFailureAt_ = now() + patience;
  }
  commons_.aborted = true;
}

Stretch Scheduler::inFlight() const {
  Stretch events{INT64_MAX, 0};
  for (const Slot* slot : order_) {
    if (slot->state == Slot::State::Reading || slot->input.count == 0) continue;
    events = {std::min(events.first, slot->input.position + slot->committed),
              slot->input.position + slot->input.count - 1};
  }
  return events;
}

void Scheduler::watch(Watchdog& watchdog) {
  if (failure_ && now() > tellFailureAt_) {
    pipeline_.log(Level::Warning,
                  "waiting for the events in flight, after this error: " + *failure_);
    tellFailureAt_ = HUGE_VAL;
  }
  const std::optional<double>& timeout = *commons_.options.timeout;
  if (!timeout || !control_.stuck) return;
  std::optional<std::string> message = watchdog.check(*timeout);
  if (!message) message = findLongWait(*timeout);
  if (message) control_.stuck(failure_ ? *failure_ + "\nAfter that, " + *message : *message);
}

std::optional<std::string> Scheduler::findLongWait(double timeout) const {
  for (const Slot* slot : order_) {
    if (slot->state != Slot::State::Running) continue;
    if (const auto wait = slot->traversal.longestWait(); wait && now() - wait->first > timeout) {
      const Batch& batch = slot->batch;
      return describeLongWait(batch.plan, wait->second,
                              {batch.position, batch.position + batch.size - 1}, timeout,
                              control_.command);
    }
  }
  return std::nullopt;
}

}  // namespace convoy::detail
