#include "run/watchdog.hpp"

#include <fmt/format.h>

#include "core/clock.hpp"

namespace convoy::detail {

std::optional<std::string> Watchdog::check(double timeout) {
  const double time = now();
  for (std::size_t worker = 0; worker < seen_.size(); ++worker) {
    const Activity& activity = commons_.workers.activities()[worker];
    const int node = activity.node;
    const std::int64_t event = activity.event;
    const std::uint64_t calls = activity.calls;
    if (node < 0 || calls != seen_[worker].calls || seen_[worker].since == 0) {
      seen_[worker] = {calls, time};
    } else if (time - seen_[worker].since > timeout) {
      return fmt::format(
          "{} has run for more than the timeout of {} s on {}", commons_.plan.nodes[node].title(),
          timeout,
          event == Activity::noEvent
              ? "one batch; --debug names the event"
              : fmt::format("event {}{}", event, node == 0 ? " (by position in the input)" : ""));
    }
  }
  return std::nullopt;
}

}  // namespace convoy::detail
