#include "run/module_step.hpp"

#include <algorithm>

#include "run/outputs.hpp"
#include "run/stint.hpp"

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
  rooms = batch.rooms.data();
  headers = batch.headers.data();
  position = batch.position;
}

bool ModuleStep::advance(int round) {
  if (round == 0) begin();
  return callProducer(round, nullptr);
}

bool ModuleStep::callProducer(int round, DeviceScope* device) {
  if (type.start != nullptr) return resumeFrames(round, device);
  sweepAll(device != nullptr, device, [this](Sweep& some) { type.call(module, some); });
  return true;
}

void ModuleStep::sweepAll(bool serial, DeviceScope* device,
                          const std::function<void(Sweep&)>& call) {
  const auto part = [&](int first, int last) {
    sweep(std::span(events).subspan(first, last - first), device, call);
  };
  if (serial || !states_.empty()) {
    sweep(events, device, call);
  } else {
    spread(static_cast<int>(events.size()), std::cref(part), [this] { rooms = nullptr; });
  }
  checkOutputs();
}

void ModuleStep::sweep(std::span<const int> some, DeviceScope* device,
                       const std::function<void(Sweep&)>& call) {
  Commons& commons = batch.commons;
  Sweep rest{*this,
             device,
             *commons.options.debug,
             some.data(),
             some.data() + some.size(),
             batch.states[node].data(),
             commons.workers.activity(),
             commons.aborted};
  rest.activity.enter(node);
  while (rest.next != rest.end && !batch.halted()) {
    try {
      call(rest);
    } catch (...) {
      batch.blame(node, *rest.next++);
    }
  }
  rest.activity.leave();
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
    activity.enter(node, headers[frame.index].number);
    try {
      resume(frame, device);
    } catch (...) {
      batch.blame(node, frame.index);
    }
    ended &= !frame.task;
  }
  activity.enter(node);
  if (!ended) return false;
  frames_.clear();
  checkOutputs();
  return true;
}

/// Leaves the frame with a task only if that is suspended.
void ModuleStep::resume(Frame& frame, DeviceScope* device) {
  if (device != nullptr) device->beforeEvent(frame.index);
  if (!frame.task) frame.task.emplace(type.start(module, frame.event, &frame.context));
  const Task::Handle handle = Access::handle(*frame.task);
  handle.promise().scope = this;
  handle.resume();
  const std::exception_ptr error = handle.promise().error;
  if (handle.done()) frame.task.reset();
  if (error) std::rethrow_exception(error);
  if (device != nullptr) device->afterEvent();
  if (!frame.task) batch.states[node][frame.index] = Passed;
}

void ModuleStep::checkOutputs() {
  Batch::State* states = batch.states[node].data();
  for (const OutputSpec* output : module.convoyOutputs) {
    const TableRef* made = cells[output->product];
    for (const int event : events) {
      if (made[event].data != nullptr || states[event] == Skipped) continue;
      states[event] = Skipped;
      batch.note({Failure::Kind::Event, node, event, notMade(*output)});
    }
  }
}

std::byte* ModuleStep::allocate(const OutputSpec& output, int event, std::size_t bytes) {
  checkNotMade(output, cells[output.product][event]);
  std::unique_lock lock(allocating_, std::defer_lock);
  if (rooms == nullptr) lock.lock();
  return batch.claim(node, event,
                     [&] { return batch.stores[output.product].arena.allocate(bytes); });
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
  sweepAll(false, nullptr, [this](Sweep& some) { records->decode(module, firstRecord, some); });
  return true;
}

void SinkStep::write() {
  const Stint stint(batch, node);
  begin();
  if (!batch.lost.empty()) {
    batch.tallies[node].seen -= static_cast<std::int64_t>(
        std::erase_if(events, [&](int event) { return batch.lost.contains(event); }));
  }
  sweepAll(true, nullptr, [this](Sweep& some) { type.call(module, some); });
}

}  // namespace convoy::detail
