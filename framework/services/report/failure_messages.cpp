#include "report/failure_messages.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace convoy::detail {

namespace {

std::string describeEvents(Positions events) {
  if (events.first == events.last)
    return fmt::format("the event at position {} of the input", events.first);
  return fmt::format("the events at positions {} to {} of the input", events.first, events.last);
}

}  // namespace

std::string FailureMessages::describe(const Incident& incident) const {
  using Kind = Failure::Kind;
  const std::string title = plan_.nodes[incident.node].title();
  if (incident.kind == Kind::Input) {
    return fmt::format("{} failed at position {} of the input: {}", title, incident.events.first,
                       incident.cause);
  }
  if (incident.kind == Kind::Device && !incident.header)
    return fmt::format("the device failed: {}\n{}", incident.cause,
                       describeSuspects(incident.events));
  if (!incident.header) {
    return fmt::format("{} failed on {} (--debug names the event): {}", title,
                       describeEvents(incident.events), incident.cause);
  }
  if (incident.kind == Kind::Event && *options_.onError == JobOptions::OnError::Skip)
    return fmt::format("{}; the last: {}", options_.describeTooManyErrors(),
                       describeEvent(incident));
  return describeEvent(incident);
}

std::string FailureMessages::describeEvent(const Incident& incident) const {
  const EventHeader& header = *incident.header;
  std::string where = fmt::format("event {}", header.number);
  if (header.run != 0) where += fmt::format(" of run {}", header.run);
  if (header.number != incident.events.first) {
    where += fmt::format(" (position {} of the input)", incident.events.first);
  } else if (incident.node == 0) {
    where += " (by position in the input)";  // The source may not have numbered it yet.
  }
  return fmt::format("{} failed on {}: {}", plan_.nodes[incident.node].title(), where,
                     incident.cause);
}

std::string FailureMessages::describeSlowDevice(Positions events, double timeout) const {
  return fmt::format(
      "work on the device has taken more than the timeout of {} s for one batch; if no event alone "
      "is that slow, lower --batch\n{}",
      timeout, describeSuspects(events));
}

std::string FailureMessages::describeLongWait(int node, Positions events, double timeout) const {
  return fmt::format("{} has waited for more than the timeout of {} s on {}",
                     plan_.nodes[node].title(), timeout, describeEvents(events));
}

std::string FailureMessages::describeSuspects(Positions events) const {
  std::vector<std::string> labels;
  for (const Node& node : plan_.nodes) {
    if (node.role == Node::Role::Module && node.onDevice) labels.push_back("'" + node.label + "'");
  }
  return fmt::format(
      "In flight were {}, in the kernels of {}.\n"
      "To find the module and the event, run them one launch at a time:\n"
      "  {} --debug --skip-events {} --max-events {}",
      describeEvents(events), fmt::join(labels, ", "), command_, events.first,
      events.last - events.first + 1);
}

}  // namespace convoy::detail
