#include "steps/module_step.hpp"

#include <cmath>
namespace convoy::detail {

ModuleStep::ModuleStep(Batch& batch, int node)
    : Step(batch, node),
      type(*planned.instance->type),
      module(*planned.instance->module),
      overruns(batch, node),
      packer(batch, node, events, overruns),
      frames(batch, node, *this) {
  seed = batch.job.seedOf(planned);
  guardRows = overruns.rows();
  parcel();  // It is made now, since several threads may ask for it at once.
}

void* ModuleStep::parcel(std::size_t stretch) {
  if (type.makeParcel == nullptr) return nullptr;
  while (parcels_.size() <= stretch) parcels_.push_back(type.makeParcel());
  return parcels_[stretch].get();
}

bool ModuleStep::begin() {
  batch.products.attach(*this);
  headers = batch.events.headers();
  weighted = &batch.events.weighted;
  drewRandom = &batch.job.drewRandom;
  position = batch.extent().position;
  packer.reset();
  overruns.reset();
  return selectEvents();
}

bool ModuleStep::advance(int round) {
  if (round == 0 && !begin()) return true;
  return callModule(nullptr);
}

void ModuleStep::commit() {
  perform(Activity::Kind::Commit, [this] {
    if (!type.batched) begin();
    forEachStretch([this](std::size_t stretch, std::optional<RunAndBlock> block) {
      if (block) type.moveTo(module, block);
      if (events.empty()) return;
      type.batched ? type.commit(module, parcel(stretch)) : callForEach(events, nullptr);
    });
  });
}

// A failed event belongs to no stretch, since the source may not have said which block it is in.
void ModuleStep::forEachStretch(
    const std::function<void(std::size_t, std::optional<RunAndBlock>)>& work) {
  if (type.moveTo == nullptr) {
    work(0, std::nullopt);
    return;
  }
  const std::vector<int> selected = std::exchange(events, {});
  auto next = selected.begin();
  auto failed = batch.failures.failedEvents.begin();
  std::optional<RunAndBlock> block;
  std::size_t stretch = 0;
  for (int event = 0; event < batch.extent().size && !batch.halted(); ++event) {
    if (failed != batch.failures.failedEvents.end() && failed->event == event) {
      ++failed;
      continue;
    }
    if (block && block != headers[event].runAndBlock()) {
      work(stretch++, block);
      events.clear();
    }
    block = headers[event].runAndBlock();
    if (next != selected.end() && *next == event) events.push_back(*next++);
  }
  if (block && !batch.halted()) work(stretch, block);
  events = selected;
}

bool ModuleStep::callModule(DeviceScope* device) {
  if (type.start != nullptr) {
    if (!frames.runRound(events, device)) return false;
  } else if (type.batched) {
    forEachStretch(
        [this, device](std::size_t stretch, auto /*block*/) { callOnce(device, stretch); });
  } else if (device != nullptr || !module.convoyStates.empty()) {
    callForEach(events, device);
  } else {
    const auto part = [&](int first, int last) {
      callForEach(std::span(events).subspan(first, last - first), nullptr);
    };
    spread(static_cast<int>(events.size()), std::cref(part), [this] { allocators = nullptr; });
  }
  checkOutputs();
  if (type.kind == Kind::Source && *weighted) checkWeights();
  overruns.check();
  return true;
}

EventLoop ModuleStep::loopOver(std::span<const int> some, DeviceScope* device,
                               std::size_t stretch) {
  return {*this,
          packer,
          device,
          batch.job.settings.debug,
          some.data(),
          some.data() + some.size(),
          batch.events.outcomes(node),
          batch.job.workers.heartbeat(),
          batch.job.aborted,
          parcel(stretch),
          firstInParcel_};
}

void ModuleStep::callOnce(DeviceScope* device, std::size_t stretch) {
  if (events.empty()) return;
  setOutcomes(Outcome::Passed);
  EventLoop loop = loopOver(events, device, stretch);
  if (events.size() == 1) loop.heartbeat.moveTo(headers[events[0]].number);
  if (device == nullptr) {
    type.call(module, loop);
    return;
  }
  device->beforeEvent(DeviceScope::wholeBatch);
  (type.onDevice ? type.call : type.callOnDevice)(module, loop);
  device->afterEvent();
}

void ModuleStep::callForEach(std::span<const int> some, DeviceScope* device) {
  EventLoop loop = loopOver(some, device);
  const int before = loop.heartbeat.node;  // A worker that only helps was idle.
  loop.heartbeat.enter(node);
  while (loop.next != loop.end && !batch.halted()) {
    try {
      type.call(module, loop);
    } catch (...) {
      if (device != nullptr) device->afterThrow();
      // What other sinks have written of the event cannot be taken back, so it cannot be skipped.
      batch.failures.recordException(node, *loop.next++, type.kind != Kind::Sink);
    }
  }
  loop.heartbeat.enter(before);
}

void ModuleStep::checkOutputs() {
  const Outcome* outcomes = batch.events.outcomes(node);
  for (const OutputSpec* output : module.convoyOutputs) {
    if (output->isUnread() || batch.products.offsets(output->product).size() == events.size() + 1)
      continue;
    const TableRef* made = refs[output->product];
    for (const int event : events) {
      if (made[event].data == nullptr && outcomes[event] == Outcome::Passed)
        packer.fail(event, notMade(*output));
    }
  }
}

void ModuleStep::checkWeights() {
  const Outcome* outcomes = batch.events.outcomes(node);
  for (const int event : events) {
    if (!std::isfinite(headers[event].weight) && outcomes[event] == Outcome::Passed)
      packer.fail(event, "the event's weight is infinite or NaN");
  }
}

std::byte* ModuleStep::allocate(const OutputSpec& output, int event, std::size_t bytes) {
  checkNotMade(output, refs[output.product][event]);
  std::unique_lock lock(allocating_, std::defer_lock);
  if (allocators == nullptr) lock.lock();
  return batch.allocateFor(node, event,
                           [&] { return batch.products.arena(output.product).allocate(bytes); });
}

void ModuleStep::freeMemory() {
  if (type.onFiber) slotStates_.clear();
}

void ModuleStep::addHold() {
  frames.noteAwaitedReply();
  Step::addHold();
}

void* ModuleStep::state(int index) {
  const std::size_t place = stateSet() * module.convoyStates.size() + index;
  if (place >= slotStates_.size()) slotStates_.resize(place + 1);
  if (slotStates_[place] == nullptr) {
    // The constructor may suspend the event, and other events then move the elements.
    std::shared_ptr<void> made = module.convoyStates[index]();
    slotStates_[place] = std::move(made);
  }
  return slotStates_[place].get();
}

}  // namespace convoy::detail
