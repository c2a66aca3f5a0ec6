#include "run/device_step.hpp"

#include <fmt/format.h>

#include "core/widths.hpp"

namespace convoy::detail {

DeviceStep::DeviceStep(Traversal& traversal, int node)
    : ModuleStep(traversal, node),
      lane_(batch.lanes[batch.plan.nodes[node].lane]),
      tally_(batch.tallies[node]) {
  for (const OutputSpec* output : module.convoyOutputs) {
    overflowSites_[output] = {
        node, fmt::format("a kernel went past the capacity of table '{}'; reserve more rows",
                          output->name)};
  }
}

bool DeviceStep::advance(int round) {
  if (round == 0) {
    begin();
    if (events.empty()) return true;
    checkSites_.clear();
    native_ = false;
  }
  enterLane(round);
  fetching_ = false;
  const bool ended = callProducer(round, this);
  if (batch.halted()) return true;
  batch.commons.workers.activity().enter(
      node, events.size() == 1 ? batch.headers[events[0]].number : Activity::noEvent);
  leaveLane();
  if (!ended) {
    lane_.submit();
    if (fetching_) awaitLane(lane_);
    return false;
  }
  publish();
  if (!batch.card->traits().asynchronous) {  // There is no download to notice these.
    for (const int event : events) {
      if (batch.collectAlarm(event)) batch.states[node][event] = Batch::State::Skipped;
    }
  }
  return true;
}

void DeviceStep::beforeEvent(int event) {
  event_ = event;
  lane_.beginEvent();
  if (native_) lane_.stream().native();  // A coroutine may have moved to another thread.
}

void DeviceStep::afterEvent() {
  if (!native_) return;
  lane_.stream().checkNativeCalls();
  if (*batch.commons.options.debug) lane_.stream().synchronize();
}

void* DeviceStep::record(const KernelInfo& kernel, const Grid& grid) {
  return lane_.record(kernel, grid, tally_.launches);
}

void DeviceStep::submit() {
  afterEvent();  // Or our own launch would take the blame for the producer's.
  batch.claim(node, event_, [this] { lane_.submit(); });
  if (*batch.commons.options.debug) lane_.stream().synchronize();
}

CUstream_st* DeviceStep::stream() {
  if (!type.needsCuda)
    throw Error("a producer that calls stream() must derive from convoy::CudaProducer");
  submit();
  native_ = true;
  return lane_.stream().native();
}

void* DeviceStep::scratch(std::int64_t count, std::size_t bytesEach) {
  return allocateIn(lane_.scratch, checkedSize(count) * bytesEach);
}

void* DeviceStep::stage(const void* data, std::size_t bytes) {
  countMoved(bytes);
  return batch.claim(node, event_, [&] { return lane_.stage(data, bytes); });
}

std::byte* DeviceStep::allocateIn(Arena& arena, std::size_t bytes) {
  return batch.claim(node, event_, [&] { return arena.allocate(bytes); });
}

void DeviceStep::countMoved(std::size_t bytes) {
  if (lane_.asynchronous()) tally_.bytes += static_cast<std::int64_t>(bytes);
}

Alarm DeviceStep::alarm(const char* message) {
  auto site = checkSites_.find(message);
  if (site == checkSites_.end())
    site = checkSites_.emplace(message, FaultSite{node, message}).first;
  return {&batch.alarms[event_], &site->second};
}

Alarm DeviceStep::overflowAlarm(const OutputSpec& output) {
  return {&batch.alarms[event_], &overflowSites_.at(&output)};
}

const TableRef* DeviceStep::fetch(const Fetch& what) {
  const std::size_t bytes = bytesOf(what.table, what.widths);
  auto* copy = new (allocateIn(lane_.fetched, sizeof(TableRef)))
      TableRef{allocateIn(lane_.fetched, bytes), nullptr, 0, what.table.stride};
  lane_.recordGather({what.table, copy->data, &copy->capacity, what.widths}, tally_.launches);
  countMoved(bytes + sizeof(int));
  fetching_ = true;
  // A raw launch that follows must not overtake the copy.
  if (native_ || *batch.commons.options.debug) submit();
  return copy;
}

}  // namespace convoy::detail
