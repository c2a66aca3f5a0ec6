#include "batch/event_states.hpp"

#include <algorithm>
#include <cstring>
#include <numeric>

namespace convoy::detail {

void EventStates::open(std::int64_t position, int events, const AlarmCause** alarms) {
  position_ = position;
  size_ = events;
  knownHeaders_ = nullptr;
  weights.assign(events, 1);
  isWeighted = false;
  for (auto& outcomes : outcomes_) outcomes.assign(events, Outcome::NotRun);
  std::ranges::fill(decisions_, nullptr);
  alarms_ = alarms;
  if (alarms_ != nullptr) std::fill_n(alarms_, events, nullptr);
}

EventHeader* EventStates::headers() {
  if (EventHeader* known = knownHeaders()) return known;
  const std::scoped_lock lock(readingHeaders_);
  if (EventHeader* known = knownHeaders()) return known;
  headers_.resize(size_);
  for (std::int64_t number = position_; EventHeader & header : headers_) header = {number++};
  if (readHeaders) readHeaders(headers_.data());
  return knownHeaders_ = headers_.data();
}

void EventStates::skipUnlessNeedsPassed(int node) {
  Outcome* own = outcomes(node);
  const int events = size_;
  for (const int earlier : plan_.nodes[node].needs) {
    const Outcome* theirs = outcomes(earlier);
    for (int event = 0; event < events; ++event)
      own[event] = theirs[event] == Outcome::Passed ? own[event] : Outcome::NotRun;
  }
}

void EventStates::select(int node, std::span<const Failure> excluded, std::vector<int>& events) {
  // An event counts as failed until the node has finished it, so an exception needs no clean-up.
  std::ranges::fill(outcomes_[node], Outcome::Failed);
  skipUnlessNeedsPassed(node);
  Outcome* own = outcomes(node);
  for (const Failure& failure : excluded) own[failure.event] = Outcome::NotRun;

  const int all = size_;
  events.resize(all);
  if (std::memchr(own, static_cast<int>(Outcome::NotRun), all) == nullptr) {
    std::iota(events.begin(), events.end(), 0);
    return;
  }
  // This has no branch, which a filter would make random. Each outcome is one of two by now.
  static_assert(static_cast<int>(Outcome::NotRun) == 0 && static_cast<int>(Outcome::Failed) == 1);
  int* next = events.data();
#pragma GCC unroll 4
  for (int event = 0; event < all; ++event) {
    *next = event;
    next += static_cast<int>(own[event]);
  }
  events.resize(next - events.data());
}

void EventStates::applyDecisions(int filter) {
  const MaskWord* decisions = std::exchange(decisions_[filter], nullptr);
  Outcome* own = outcomes(filter);
  const int events = decisions != nullptr ? size_ : 0;
  for (int event = 0; event < events; ++event) {
    const Outcome ifPassed = decisions[event] != 0 ? Outcome::Rejected : Outcome::Passed;
    own[event] = own[event] == Outcome::Passed ? ifPassed : own[event];
  }
}

bool EventStates::isMasked(int node, int event) const {
  return hasAlarm(event) || std::ranges::any_of(plan_.nodes[node].openFilters, [&](int filter) {
           return decisions_[filter][event] != 0;
         });
}

void EventStates::settle(std::vector<Failure>& failures) {
  std::vector<Failure> raised;
  for (int event = 0; alarms_ != nullptr && event < size_; ++event) {
    const AlarmCause* site = alarms_[event];
    if (site == nullptr) continue;
    raised.push_back({Failure::Kind::Event, site->node, event, site->message});
    outcomes_[site->node][event] = Outcome::Failed;
  }
  bool changed = !raised.empty();
  for (int node = 0; node < std::ssize(outcomes_); ++node) {
    if (changed) skipUnlessNeedsPassed(node);
    changed |= decisions_[node] != nullptr;
    applyDecisions(node);
  }
  // An exception does not count if it turns out that its module should not have been called.
  std::erase_if(failures, [&](const Failure& failure) {
    return outcomes_[failure.node][failure.event] == Outcome::NotRun;
  });
  failures.insert(failures.end(), raised.begin(), raised.end());
  std::ranges::stable_sort(
      failures, {}, [](const Failure& failure) { return std::pair(failure.event, failure.node); });
  failures.erase(std::ranges::unique(failures, {}, &Failure::event).begin(), failures.end());
}

}  // namespace convoy::detail
