#include "observers/device_timer.hpp"

#include "base/clock.hpp"

namespace convoy::detail {

bool DeviceTimer::isDue(int events) {
  const std::scoped_lock lock(mutex_);
  return everyBatch_ || sampler_.isDue(events, now());
}

void DeviceTimer::batchBegan(const Batch& batch) {
  OfSlot& slot = slots_[batch.slot()];
  slot.timed = batch.device().traits().asynchronous && isDue(batch.extent().size);
  slot.nodes.clear();
  if (slot.timed) slot.nodes.resize(batch.job.plan.nodes.size());
}

void DeviceTimer::streamReached(const Batch& batch, int node, Stream& stream) {
  if (!timed(batch)) return;
  Marks& marks = slots_[batch.slot()].nodes[node];
  marks.stream = &stream;
  marks.guards.push_back(batch.device().record(stream, true));
}

std::vector<DeviceTimer::Interval> DeviceTimer::intervalsOf(const Batch& batch, Guard* epoch) const
    try {
  std::vector<Interval> intervals;
  const std::vector<Marks>& nodes = slots_[batch.slot()].nodes;
  for (int node = 0; node < std::ssize(nodes); ++node) {
    const auto& [stream, guards] = nodes[node];
    for (std::size_t end = 1; end < guards.size(); end += 2) {
      Guard& start = *guards[end - 1];
      intervals.push_back({node, stream, epoch != nullptr ? start.secondsSince(*epoch) : 0,
                           guards[end]->secondsSince(start)});
    }
  }
  return intervals;
} catch (const Error&) {
  return {};  // The device has failed under a later batch, which reports that.
}

}  // namespace convoy::detail
