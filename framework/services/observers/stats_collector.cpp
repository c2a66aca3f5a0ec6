#include "observers/stats_collector.hpp"

#include <algorithm>
#include <fstream>

#include "base/clock.hpp"
#include "observers/outcome_count.hpp"
#include "report/totals.hpp"

namespace convoy::detail {

namespace {

/// getrusage would count in the peak of the process that started this one.
std::size_t peakResidentBytes() {
  std::ifstream status("/proc/self/status");
  std::size_t kibibytes = 0;
  for (std::string word; kibibytes == 0 && status >> word;) {
    if (word == "VmHWM:") status >> kibibytes;
  }
  return kibibytes << 10;
}

}  // namespace

StatsCollector::StatsCollector(const JobState& job, int slots, const DeviceTimer* timer)
    : job_(job), timer_(timer), start_(now()), times_(slots), sampling_(job.plan.nodes.size()) {
  report_.device = job.devices[0]->traits().kind;
  report_.threads = job.workers.threads();
  for (const auto& device : job.devices) report_.cards.push_back({device->traits().name});
  for (const Node& node : job.plan.nodes) {
    report_.rows.push_back(
        {node.label, node.typeName(), node.role != Node::Role::Module, node.is(Kind::Sink)});
  }
}

void StatsCollector::ended(const Activity& activity, double seconds) {
  using enum Activity::Kind;
  if (timer_ == nullptr || activity.kind == Enqueue || activity.kind == WaitForDevice) return;
  // The first activity of a slot is a claim, beside which nothing else of that slot runs.
  std::vector<Times>& nodes = times_[activity.batch->slot()];
  if (nodes.empty()) nodes.resize(report_.rows.size());
  Times& times = nodes[activity.node];
  (activity.kind == WaitForReply ? times.wait : times.host) += seconds;
  if (activity.kind == Claim || activity.kind == Commit) times.serial += seconds;
}

void StatsCollector::eventSkipped(const Incident& incident) {
  report_.skipped.push_back({incident.header->number, incident.events.first,
                             job_.plan.nodes[incident.node].label, incident.cause});
}

void StatsCollector::batchCommitted(const Batch& batch) {
  const int events = batch.extent().size;
  report_.read += events;
  report_.cards[batch.extent().device].events += events;
  report_.batchSize = std::max(report_.batchSize, events);
  ++report_.batches;
  if (timer_ != nullptr) addNodes(batch);
}

void StatsCollector::addNodes(const Batch& batch) {
  std::vector<double> deviceSeconds(report_.rows.size());
  for (const DeviceTimer::Interval& interval : timer_->intervalsOf(batch))
    deviceSeconds[interval.node] += interval.seconds;
  for (int node = 0; node < std::ssize(report_.rows); ++node) {
    const int seen = batch.extent().size - countOutcome(batch, node, Outcome::NotRun);
    Report::NodeStats& stats = report_.rows[node].stats;
    stats.seen += seen;
    stats.passed += countOutcome(batch, node, Outcome::Passed);
    stats.launches += batch.workOf(node).traffic.launches;
    stats.bytes += batch.workOf(node).traffic.bytes;
    for (const auto& [call, reasons] : batch.workOf(node).traffic.unmerged) {
      for (const char* reason : reasons)
        addUnmerged(report_, {report_.rows[node].label, call, reason});
    }

    Sampling& sampling = sampling_[node];
    sampling.untimedEvents += seen;
    if (!timer_->timed(batch) || seen == 0) continue;
    sampling.secondsEach = deviceSeconds[node] / seen;
    stats.deviceSeconds +=
        sampling.secondsEach * static_cast<double>(std::exchange(sampling.untimedEvents, 0));
  }
}

Report StatsCollector::finish(double waitedForInput) {
  report_.seconds = now() - start_;
  for (std::size_t node = 0; node < report_.rows.size(); ++node) {
    Report::NodeStats& stats = report_.rows[node].stats;
    stats.deviceSeconds +=
        sampling_[node].secondsEach * static_cast<double>(sampling_[node].untimedEvents);
    for (const std::vector<Times>& slot : times_) {
      if (slot.empty()) continue;
      stats.hostSeconds += slot[node].host;
      stats.serialSeconds += slot[node].serial;
      stats.waitSeconds += slot[node].wait;
    }
  }
  report_.readSeconds = report_.rows[0].stats.serialSeconds + waitedForInput;
  for (const auto& device : job_.devices) {
    report_.peakDeviceBytes += device->memory().peak(Space::Device);
    report_.peakPinnedBytes += device->memory().peak(Space::Pinned);
    report_.peakHostBytes += device->memory().peak(Space::Host);
  }
  report_.peakResidentBytes = peakResidentBytes();
  return std::move(report_);
}

}  // namespace convoy::detail
