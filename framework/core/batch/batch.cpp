#include "batch/batch.hpp"

namespace convoy::detail {

Batch::Batch(JobState& job, int slot)
    : job(job),
      events(job.plan),
      products(job.plan.products.size()),
      slot_(slot),
      work_(job.plan.nodes.size()) {
  std::vector<bool> seenByModule(job.plan.streams);
  for (const Node& node : job.plan.nodes) {
    if (node.seesStream) seenByModule[node.stream] = true;
  }
  for (const bool exclusive : seenByModule) streams.emplace_back(*this, job.observers, exclusive);
}

void Batch::open(const Extent& extent) {
  extent_ = extent;
  PooledDevice& device = this->device();
  const int forecastEvents = extent.hasAllMemory ? 0 : extent.size;
  failures.clear();
  for (DeviceWork& work : work_) work = {};
  for (std::size_t stream = 0; stream < streams.size(); ++stream)
    streams[stream].open(device, job.streamForecasts[stream], forecastEvents);
  for (std::size_t product = 0; product < products.size(); ++product) {
    const Product& planned = job.plan.products[product];
    const bool mayInherit = planned.space == Space::Device && job.plan.nodes[planned.node].onDevice;
    products[product].arena.open(device.memory(), planned.space, job.productForecasts[product],
                                 forecastEvents,
                                 mayInherit ? &streamOf(planned.node).spares : nullptr);
  }

  std::byte* alarms = nullptr;
  alarms_.open(device.memory(), device.traits().asynchronous ? Space::Pinned : Space::Host,
               job.alarmForecast, forecastEvents);
  try {
    if (!streams.empty()) alarms = alarms_.allocateForAll(extent.size * sizeof(void*));
  } catch (...) {
    failures.recordException(0, Failure::unknownEvent, false);
  }
  events.open(extent.position, extent.size, reinterpret_cast<const AlarmCause**>(alarms));
}

std::size_t Batch::close() noexcept {
  std::size_t bytes = alarms_.close() + releasedBytes_.exchange(0);
  // The last made is the first destroyed, since an object may point into its inputs.
  for (std::size_t product = products.size(); product-- > 0;) {
    const Product& planned = job.plan.products[product];
    const Node& maker = job.plan.nodes[planned.node];
    const bool ownsObjects = maker.role == Node::Role::Module && !maker.is(Kind::Conditions) &&
                             planned.output != nullptr && planned.output->type.destroy != nullptr;
    for (int event = 0; ownsObjects && event < extent_.size; ++event) {
      if (std::byte* object = products[product].of(event).data)
        planned.output->type.destroy(object);
    }
    products[product].clear();
    bytes += products[product].arena.close();
  }
  for (StreamRecorder& stream : streams) bytes += stream.close();
  for (DeviceWork& work : work_) work.guard.reset();
  return bytes;
}

Incident Batch::incidentOf(const Failure& failure) {
  const std::int64_t first = extent_.position;
  const int event = extent_.size == 1 ? 0 : failure.event;
  if (event == Failure::unknownEvent)
    return {failure.kind, failure.node, {first, first + extent_.size - 1}, {}, failure.cause};
  return {failure.kind,
          failure.node,
          {first + event, first + event},
          events.headers()[event],
          failure.cause};
}

}  // namespace convoy::detail
