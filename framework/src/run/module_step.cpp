#include "run/module_step.hpp"

#include <algorithm>

#include "core/clock.hpp"
#include "run/outputs.hpp"

namespace convoy::detail {

using enum Batch::State;

ModuleStep::ModuleStep(Traversal& traversal, int node)
    : Step(traversal, node),
      type(*batch.plan.nodes[node].instance->type),
      module(*batch.plan.nodes[node].instance->module),
      states_(module.convoyStates.size()) {
  seed = batch.commons.seedOf(node);
}

void ModuleStep::begin() {
  batch.select(node, events);
  cells = batch.cells.data();
  headers = batch.headers.data();
  position = batch.position;
}

bool ModuleStep::advance(int round) {
  if (round == 0) begin();
  return callProducer(round, nullptr);
}

bool ModuleStep::callProducer(int round, DeviceScope* device) {
  if (type.start != nullptr) return resumeFrames(round, device);
  const bool debug = *batch.commons.options.debug;
  attemptAll(device != nullptr, [&](int index) {
    Event event = Access::event(*this, index);
    if (device == nullptr) return type.call(module, event, nullptr) ? Passed : Rejected;
    ScopedContext context = Access::context(event, device, debug);
    beforeEvent(index);
    type.call(module, event, &context);
    afterEvent();
    return Passed;
  });
  return true;
}

bool ModuleStep::resumeFrames(int round, DeviceScope* device) {
  if (round == 0) {
    for (const int index : events)
      frames_.emplace_back(static_cast<Scope&>(*this), index, device, *batch.commons.options.debug);
  }
  Activity& activity = batch.commons.workers.activity();
  bool ended = true;
  for (Frame& frame : frames_) {
    if (batch.halted()) return true;
    if (round > 0 && !frame.task) continue;
    // What a failed kernel left behind is not for the producer to read.
    if (round > 0 && device != nullptr && batch.collectAlarm(frame.index)) {
      frame.task.reset();
      continue;
    }
    attempt(activity, frame.index, [&] { return resume(frame); });
    ended &= !frame.task;
  }
  activity.enter(node);
  if (ended) frames_.clear();
  return ended;
}

/// Leaves the frame with a task only if that is suspended.
Batch::State ModuleStep::resume(Frame& frame) {
  beforeEvent(frame.index);
  if (!frame.task) frame.task.emplace(type.start(module, frame.event, &frame.context));
  const Task::Handle handle = Access::handle(*frame.task);
  handle.promise().scope = this;
  handle.resume();
  if (!handle.done()) {
    afterEvent();
    return Skipped;
  }
  const std::exception_ptr error = handle.promise().error;
  frame.task.reset();
  if (error) std::rethrow_exception(error);
  afterEvent();
  return Passed;
}

void ModuleStep::checkOutputs(int event) const {
  for (const OutputSpec* output : module.convoyOutputs)
    checkMade(*output, cells[output->product][event]);
}

TableRef& ModuleStep::makeTable(const OutputSpec& output, int event, std::int64_t capacity,
                                int spareRows) {
  TableRef& cell = cells[output.product][event];
  checkNotMade(output, cell);
  const int rows = checkedSize(capacity);
  const int stride = rows + spareRows;
  const std::size_t bytes = static_cast<std::size_t>(stride) * output.type.schema->rowBytes();
  return cell = {batch.stores[output.product].arena.allocate(bytes), nullptr, rows, stride};
}

void* ModuleStep::makeObject(const OutputSpec& output, int event) {
  checkNotMade(output, cells[output.product][event]);
  return alignedFor(output.type, batch.stores[output.product].arena.allocate(roomFor(output.type)));
}

void* ModuleStep::state(int index) {
  if (states_[index] == nullptr) states_[index] = module.convoyStates[index]();
  return states_[index].get();
}

bool SourceStep::advance(int /*round*/) {
  begin();
  if (batch.plan.lanes > 0) {
    batch.alarms =
        reinterpret_cast<const FaultSite**>(batch.alarmArena.allocate(batch.size * sizeof(void*)));
    std::fill_n(batch.alarms, batch.size, nullptr);
  }
  attemptAll(false, [&](int index) {
    SourceEvent event = Access::sourceEvent(*this, index);
    records->decode(module, firstRecord + index, event);
    return Passed;
  });
  return true;
}

void SinkStep::write() {
  const double start = now();
  begin();
  if (!batch.lost.empty()) {
    batch.tallies[node].seen -= static_cast<std::int64_t>(
        std::erase_if(events, [&](int event) { return batch.lost.contains(event); }));
  }
  attemptAll(true, [&](int index) {
    Event event = Access::event(*this, index);
    type.call(module, event, nullptr);
    return Passed;
  });
  const double end = now();
  batch.tallies[node].hostSeconds = end - start;
  if (*batch.commons.options.trace)
    batch.spans[node].push_back(
        {node, -1, Workers::index(), start, end, batch.position, batch.size});
}

}  // namespace convoy::detail
