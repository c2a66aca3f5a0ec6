#include "observers/watchdog.hpp"

#include <algorithm>
#include <fmt/format.h>

#include "base/clock.hpp"
#include "batch/batch.hpp"

namespace convoy::detail {

void Watchdog::began(const Activity& activity) {
  if (!activity.isWait()) return;
  const Batch::Extent& extent = activity.batch->extent();
  const std::scoped_lock lock(mutex_);
  waits_[{activity.batch->slot(), activity.node}] = {
      now(),
      {extent.position, extent.position + extent.size - 1},
      activity.kind == Activity::Kind::WaitForDevice};
}

void Watchdog::ended(const Activity& activity, double /*seconds*/) {
  if (!activity.isWait()) return;
  const std::scoped_lock lock(mutex_);
  waits_.erase({activity.batch->slot(), activity.node});
}

void Watchdog::tick(const Status& status) {
  if (!stuck_) return;
  std::optional<std::string> message = findLongCall(status.heartbeats);
  if (!message) message = findLongWait();
  if (!message) return;
  if (status.failure) message = messages_.describe(*status.failure) + "\nAfter that, " + *message;
  std::exchange(stuck_, nullptr)(*message);
}

std::optional<std::string> Watchdog::findLongCall(std::span<const Heartbeat> heartbeats) {
  sightings_.resize(heartbeats.size());
  const double time = now();
  for (std::size_t worker = 0; worker < heartbeats.size(); ++worker) {
    const int node = heartbeats[worker].node;
    const std::int64_t event = heartbeats[worker].event;
    const std::uint64_t beats = heartbeats[worker].beats;
    Sighting& last = sightings_[worker];
    if (node == Heartbeat::idle || beats != last.beats || last.since == 0) {
      last = {beats, time};
    } else if (time - last.since > timeout_) {
      return fmt::format(
          "{} has run for more than the timeout of {} s on {}", plan_.nodes[node].title(), timeout_,
          event == Heartbeat::noEvent
              ? "one batch; --debug names the event"
              : fmt::format("event {}{}", event, node == 0 ? " (by position in the input)" : ""));
    }
  }
  return std::nullopt;
}

std::optional<std::string> Watchdog::findLongWait() {
  const std::scoped_lock lock(mutex_);
  const auto longest =
      std::ranges::min_element(waits_, {}, [](const auto& wait) { return wait.second.since; });
  if (longest == waits_.end() || now() - longest->second.since <= timeout_) return std::nullopt;
  const Wait& wait = longest->second;
  return wait.forDevice ? messages_.describeSlowDevice(wait.events, timeout_)
                        : messages_.describeLongWait(longest->first.second, wait.events, timeout_);
}

}  // namespace convoy::detail
