#include "steps/module_step.hpp"

#include <cmath>
#include <cstring>

namespace convoy::detail {

ModuleStep::ModuleStep(Batch& batch, int node)
    : Step(batch, node),
      type(*planned.instance->type),
      module(*planned.instance->module),
      packer(batch, node, events, paddingCheck_),
      frames(batch, node, *this) {
  seed = planned.instance->seed;
  paddingRows = batch.job.makePaddingCheck ? PaddingCheck::rows : 0;
  drewRandom = &batch.job.drewRandom;
  for (const int product : planned.productOfConnection) inputs.push_back(&batch.products[product]);
  outputs.resize(module.convoyOutputs.size());
  for (const int product : planned.outputs)
    outputs[batch.job.plan.products[product].output->index] = &batch.products[product];
  if (type.identify != nullptr)
    batch.events.readHeaders = [this](EventHeader* all) { identify(all); };
  stageData();  // It is made now, since several threads may ask for it at once.
}

void* ModuleStep::stageData(std::size_t block) {
  if (type.makeStageData == nullptr) return nullptr;
  while (stageData_.size() <= block) stageData_.push_back(type.makeStageData());
  return stageData_[block].get();
}

bool ModuleStep::begin() {
  knownHeaders = batch.events.knownHeaders();
  weights = batch.events.weights.data();
  position = batch.extent().position;
  packer.reset();
  if (paddingRows > 0) paddingCheck_ = batch.job.makePaddingCheck(batch, node);
  if (!selectEvents()) return false;
  for (const int product : planned.outputs) {
    if (type.calling != Calling::WholeBatch)
      batch.products[product].beginEvents(batch.extent().size);
  }
  return true;
}

EventHeader* ModuleStep::readHeaders() { return knownHeaders = batch.events.headers(); }

// The source's `fill` has ended by now, so any thread may use this scope.
void ModuleStep::identify(EventHeader* headers) noexcept {
  knownHeaders = headers;
  try {
    EventLoop loop = loopOver(events, nullptr);
    type.identify(module, loop);
  } catch (...) {
    batch.failures.recordException(node, Failure::unknownEvent, false);
  }
}

bool ModuleStep::advance(int round) {
  if (round == 0 && !begin()) return true;
  return callModule(nullptr);
}

void ModuleStep::commit() {
  perform(Activity::Kind::Commit, [this] {
    const bool hasStages = type.calling == Calling::WholeBatch;
    if (!hasStages) begin();
    forEachBlock([&](std::size_t index, std::optional<RunAndBlock> block) {
      if (block) type.moveTo(module, block);
      if (events.empty()) return;
      hasStages ? type.commit(module, stageData(index)) : callForEach(events, nullptr);
    });
  });
}

// A failed event belongs to no block, since the source may not have said which it is in.
void ModuleStep::forEachBlock(
    const std::function<void(std::size_t, std::optional<RunAndBlock>)>& work) {
  if (type.moveTo == nullptr) {
    work(0, std::nullopt);
    return;
  }
  const std::vector<int> selected = std::exchange(events, {});
  const EventHeader* headers = readHeaders();
  auto next = selected.begin();
  auto failed = batch.failures.failedEvents.begin();
  std::optional<RunAndBlock> block;
  std::size_t index = 0;
  for (int event = 0; event < batch.extent().size && !batch.halted(); ++event) {
    if (failed != batch.failures.failedEvents.end() && failed->event == event) {
      ++failed;
      continue;
    }
    if (block && block != headers[event].runAndBlock()) {
      work(index++, block);
      events.clear();
    }
    block = headers[event].runAndBlock();
    if (next != selected.end() && *next == event) events.push_back(*next++);
  }
  if (block && !batch.halted()) work(index, block);
  events = selected;
}

bool ModuleStep::callModule(DeviceScope* device) {
  if (type.calling == Calling::Resumably) {
    if (!frames.runRound(events, device)) return false;
  } else if (type.calling == Calling::WholeBatch) {
    forEachBlock([this, device](std::size_t index, auto /*block*/) { callOnce(device, index); });
  } else if (!planned.spreads) {
    callForEach(events, device);
  } else {
    const auto part = [&](int first, int last) {
      callForEach(std::span(events).subspan(first, last - first), nullptr);
    };
    spread(static_cast<int>(events.size()), std::cref(part), [this] {
      for (const int product : planned.outputs) batch.products[product].allocator = nullptr;
    });
  }
  checkOutputs();
  if (type.kind == Kind::Source) {
    checkWeights();
    if (batch.job.settings.readsHeaders) readHeaders();
  }
  if (paddingCheck_ != nullptr) paddingCheck_->check();
  return true;
}

EventLoop ModuleStep::loopOver(std::span<const int> some, DeviceScope* device, std::size_t block) {
  return {*this,
          packer,
          device,
          batch.job.settings.debug,
          some.data(),
          some.data() + some.size(),
          batch.events.outcomes(node),
          batch.job.workers.heartbeat(),
          batch.job.aborted,
          stageData(block),
          firstInClaim_};
}

void ModuleStep::callOnce(DeviceScope* device, std::size_t block) {
  if (events.empty()) return;
  setOutcomes(Outcome::Passed);
  EventLoop loop = loopOver(events, device, block);
  if (events.size() == 1) loop.heartbeat.moveTo(*this, events[0]);
  if (device != nullptr) device->beforeEvent(DeviceScope::wholeBatch);
  type.call(module, loop);
  if (device != nullptr) device->afterEvent();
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
  for (const int product : planned.outputs) {
    const StoredProduct& made = batch.products[product];
    if (made.isPacked()) continue;
    for (const int event : events) {
      if (made.of(event).data == nullptr && outcomes[event] == Outcome::Passed)
        packer.fail(event, notMade(*batch.job.plan.products[product].output));
    }
  }
}

void ModuleStep::checkWeights() {
  const std::vector<double>& all = batch.events.weights;
  // The first is 1 and each equals the next. The library compares many bytes at once.
  batch.events.isWeighted = all[0] != 1 || std::memcmp(all.data(), all.data() + 1,
                                                       (all.size() - 1) * sizeof(double)) != 0;
  if (!batch.events.isWeighted) return;
  for (const int event : events) {
    if (!std::isfinite(all[event]) && batch.events.outcomes(node)[event] == Outcome::Passed)
      packer.fail(event, "the event's weight is infinite or NaN");
  }
}

std::byte* ModuleStep::allocate(const OutputSpec& output, int event, std::size_t bytes) {
  auto& made = static_cast<StoredProduct&>(*outputs[output.index]);
  if (made.of(event).data != nullptr) throw Error(madeTwice(output));
  if (made.ofEvents == nullptr) made.beginEvents(batch.extent().size);
  std::unique_lock lock(allocating_, std::defer_lock);
  if (made.allocator == nullptr) lock.lock();
  return batch.allocateFor(node, event, [&] { return made.arena.allocate(bytes); });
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
