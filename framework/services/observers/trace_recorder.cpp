#include "observers/trace_recorder.hpp"

#include <boost/json.hpp>
#include <fmt/format.h>
#include <set>

#include "base/clock.hpp"
#include "report/json.hpp"

namespace convoy::detail {

namespace {

constexpr std::size_t mostSpans = 500'000;

bool holdsAWorker(const Activity& activity) {
  using enum Activity::Kind;
  return activity.kind == Claim || activity.kind == Run || activity.kind == Commit;
}

}  // namespace

TraceRecorder::TraceRecorder(const JobState& job, const DeviceTimer& timer)
    : job_(job), timer_(timer), begunAt_(job.workers.heartbeats().size()) {
  for (const auto& device : job.devices) {
    const PooledDevice::StreamLease stream = device->leaseStream();
    Epoch& epoch = epochs_.emplace_back(Epoch{device->record(*stream, true), 0, {}});
    stream->synchronize();
    epoch.time = now();
  }
  start_ = now();
}

void TraceRecorder::began(const Activity& activity) {
  if (holdsAWorker(activity)) begunAt_[Workers::index()] = now();
}

void TraceRecorder::ended(const Activity& activity, double /*seconds*/) {
  if (!holdsAWorker(activity)) return;
  const double start = begunAt_[Workers::index()];
  const Span span{activity.node, host, Workers::index(), start, now() - start};
  const std::scoped_lock lock(mutex_);
  std::vector<Span>& spans = uncommitted_[activity.batch->slot()];
  if (activity.kind == Activity::Kind::Claim)
    spans.clear();  // The last one may have found nothing.
  spans.push_back(span);
}

void TraceRecorder::batchCommitted(const Batch& batch) {
  const std::scoped_lock lock(mutex_);
  std::vector<Span> spans = std::move(uncommitted_[batch.slot()]);
  const int device = batch.extent().device;
  Epoch& epoch = epochs_[device];
  for (const DeviceTimer::Interval& interval : timer_.intervalsOf(batch, epoch.guard.get())) {
    const int track = epoch.tracks.emplace(interval.stream, epoch.tracks.size()).first->second;
    spans.push_back({interval.node, device, track, epoch.time + interval.start, interval.seconds});
  }
  for (Span& span : spans) {
    span.position = batch.extent().position;
    span.events = batch.extent().size;
    if (spans_.size() < mostSpans) spans_.push_back(span);
  }
}

void TraceRecorder::write(const std::string& path) const {
  namespace json = boost::json;
  const auto name = [](const char* what, int device, int track, const std::string& text) {
    return json::value{{"ph", "M"},
                       {"name", what},
                       {"pid", device + 1},
                       {"tid", track},
                       {"args", json::object{{"name", text}}}};
  };
  appendToFile(path, [&](std::ostream& file) {
    file << "{\"traceEvents\":[\n" << name("process_name", host, 0, "host");
    for (int device = 0; device < std::ssize(job_.devices); ++device)
      file << ",\n" << name("process_name", device, 0, job_.devices[device]->traits().name);
    std::set<std::pair<int, int>> named;
    for (const Span& span : spans_) {
      if (named.emplace(span.device, span.track).second) {
        file << ",\n"
             << name("thread_name", span.device, span.track,
                     fmt::format("{} {}", span.device == host ? "thread" : "stream", span.track));
      }
      file << ",\n"
           << json::value{{"ph", "X"},
                          {"name", job_.plan.nodes[span.node].label},
                          {"pid", span.device + 1},
                          {"tid", span.track},
                          {"ts", 1e6 * (span.start - start_)},
                          {"dur", 1e6 * span.seconds},
                          {"args", {{"first_position", span.position}, {"events", span.events}}}};
    }
    file << "\n]}\n";
  });
}

}  // namespace convoy::detail
