/// What the public headers call while events run, and is no template.
#include <fmt/format.h>

#include <convoy/claim.hpp>
#include <convoy/detail/event_streams.hpp>
#include <convoy/detail/plugin.hpp>

#include "base/clock.hpp"

namespace convoy {

Module::~Module() = default;

bool Claim::overdue() const { return detail::now() > deadline_; }

namespace detail {

void refuseSize(std::int64_t size) {
  throw Error(fmt::format("a size of {} is outside 0 to {}", size, mostRows));
}

void refuseUnread(const OutputSpec& output) {
  throw Error(fmt::format("no module reads '{}', so it has no columns to make", output.name));
}

void refuseAbsent(const InputSpec& input) {
  throw Error(
      fmt::format("the event lacks the optional input '{}'; ask event.has first", input.name));
}

WrapperLinks& wrapperLinks() {
  static constinit WrapperLinks links;
  return links;
}

// Of the producer and the answer, whichever arrives second releases the batch.
bool Rendezvous::await(Scope& scope) {
  scope_ = &scope;
  scope.addHold();
  if (arrivals_.fetch_add(1) == 0) return true;
  scope.dropHold();
  return false;
}

void Rendezvous::wake() {
  if (arrivals_.fetch_add(1) == 1) scope_->dropHold();
}

}  // namespace detail

}  // namespace convoy
