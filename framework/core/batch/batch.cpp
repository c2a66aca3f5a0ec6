#include "batch/batch.hpp"

namespace convoy::detail {

Batch::Batch(JobState& job, int slot)
    : job(job),
      events(job.plan),
      products(job),
      slot_(slot),
      work_(job.plan.nodes.size()),
      conditions_(work_.size()) {
  std::vector<bool> seenByModule(job.plan.streams);
  for (const Node& node : job.plan.nodes) {
    if (node.onDevice && node.role == Node::Role::Module && node.instance->type->takesStream())
      seenByModule[node.stream] = true;
  }
  for (const bool exclusive : seenByModule) streams.emplace_back(*this, job.observers, exclusive);
}

void Batch::open(const Extent& extent) {
  extent_ = extent;
  Card& card = this->card();
  const int forecastEvents = extent.hasAllMemory ? 0 : extent.size;
  failures.clear();
  for (DeviceWork& work : work_) work = {};
  for (std::size_t stream = 0; stream < streams.size(); ++stream)
    streams[stream].open(card, job.streamForecasts[stream], forecastEvents);
  products.open(card, extent.size, forecastEvents, streams);

  std::byte* alarms = nullptr;
  alarms_.open(card.memory(), card.traits().asynchronous ? Space::Pinned : Space::Host,
               job.alarmForecast, forecastEvents);
  try {
    if (!streams.empty()) alarms = alarms_.allocateForAll(extent.size * sizeof(void*));
  } catch (...) {
    failures.recordException(0, Failure::unknownEvent, false);
  }
  events.open(extent.position, extent.size, reinterpret_cast<const AlarmCause**>(alarms));
}

std::size_t Batch::close() noexcept {
  std::size_t bytes = alarms_.close() + products.close();
  for (StreamRecorder& stream : streams) bytes += stream.close();
  for (DeviceWork& work : work_) work.guard.reset();
  return bytes;
}

Incident Batch::incidentOf(const Failure& failure) const {
  const std::int64_t first = extent_.position;
  const int event = extent_.size == 1 ? 0 : failure.event;
  if (event == Failure::unknownEvent)
    return {failure.kind, failure.node, {first, first + extent_.size - 1}, {}, failure.cause};
  return {failure.kind,
          failure.node,
          {first + event, first + event},
          events.header(event),
          failure.cause};
}

}  // namespace convoy::detail
