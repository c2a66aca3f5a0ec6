#include "run/blame.hpp"

#include <fmt/format.h>

namespace convoy::detail {

namespace {

std::string describeEvents(Stretch events) {
  if (events.first == events.last)
    return fmt::format("the event at position {} of the input", events.first);
  return fmt::format("the events at positions {} to {} of the input", events.first, events.last);
}

std::vector<std::string> deviceModules(const Plan& plan) {
  std::vector<std::string> labels;
  for (const Node& node : plan.nodes) {
    if (node.is(Kind::DeviceProducer)) labels.push_back("'" + node.label + "'");
  }
  return labels;
}

std::string describeSuspects(const Plan& plan, Stretch events, const std::string& command) {
  return fmt::format(
      "In flight were {}, in the kernels of {}.\n"
      "To find the module and the event, run them one launch at a time:\n"
      "  {} --debug --skip-events {} --max-events {}",
      describeEvents(events), fmt::join(deviceModules(plan), ", "), command, events.first,
      events.last - events.first + 1);
}

}  // namespace

std::string describeFailure(const Batch& batch, const Failure& failure) {
  const std::string title = batch.plan.nodes[failure.node].title();
  const int event = batch.size == 1 ? 0 : failure.event;
  if (event < 0) {
    return fmt::format("{} failed on {} (--debug names the event): {}", title,
                       describeEvents({batch.position, batch.position + batch.size - 1}),
                       failure.message);
  }
  const EventHeader& header = batch.headers[event];
  const std::int64_t position = batch.position + event;
  std::string where = fmt::format("event {}", header.number);
  if (header.run != 0) where += fmt::format(" of run {}", header.run);
  if (header.number != position) {
    where += fmt::format(" (position {} of the input)", position);
  } else if (failure.node == 0) {
    where += " (by position in the input)";  // The source may not have numbered it yet.
  }
  return fmt::format("{} failed on {}: {}", title, where, failure.message);
}

std::string describeDeviceFault(const Plan& plan, const std::string& cause, Stretch inFlight,
                                const std::string& command) {
  return fmt::format("the device failed: {}\n{}", cause, describeSuspects(plan, inFlight, command));
}

std::string describeLongWait(const Plan& plan, int node, Stretch events, double timeout,
                             const std::string& command) {
  const Node& waiting = plan.nodes[node];
  if (waiting.is(Kind::HostProducer)) {
    return fmt::format("{} has waited for more than the timeout of {} s on {}", waiting.title(),
                       timeout, describeEvents(events));
  }
  return fmt::format(
      "work on the device has taken more than the timeout of {} s for one batch; if no event alone "
      "is that slow, lower --batch\n{}",
      timeout, describeSuspects(plan, events, command));
}

}  // namespace convoy::detail
