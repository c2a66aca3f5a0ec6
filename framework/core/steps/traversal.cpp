#include "steps/traversal.hpp"

#include "steps/copy_step.hpp"
#include "steps/device_step.hpp"

namespace convoy::detail {

namespace {

/// Waits until every stream of the batch has run dry. Memory is thus never reused under a kernel,
/// not even under one whose product nobody reads, or one of a batch that has failed.
class DrainStep final : public Step {
 public:
  DrainStep(Batch& batch, bool settles) : Step(batch, 0), settles_(settles) {}

 private:
  bool isBarrier() const override { return true; }

  bool advance(int round) override {
    if (round > 0) {
      if (settles_ && !batch.halted()) batch.events.settle(batch.failures.failedEvents);
      return true;
    }
    for (StreamRecorder& stream : batch.streams) {
      if (batch.halted()) stream.abandon();
      // If a call cannot be enqueued, the stream still has to be awaited for those before it.
      if (!tryToAwait(stream)) tryToAwait(stream);
    }
    return false;
  }

  bool tryToAwait(StreamRecorder& stream) try {
    awaitStream(stream);
    return true;
  } catch (...) {
    batch.failures.recordException(node, Failure::unknownEvent, false);
    stream.abandon();
    return false;
  }

  const bool settles_;
};

std::unique_ptr<Step> makeStep(Batch& batch, int index) {
  const Node& node = batch.job.plan.nodes[index];
  if (node.instance->type->kind == Kind::Conditions)
    return std::make_unique<ConditionsStep>(batch, index);
  if (node.role != Node::Role::Module) return std::make_unique<CopyStep>(batch, index);
  if (node.onDevice) return std::make_unique<DeviceStep>(batch, index);
  return std::make_unique<ModuleStep>(batch, index);
}

}  // namespace

Traversal::Traversal(Batch& batch, std::function<void()> finished)
    : workers_(batch.job.workers), finished_(std::move(finished)) {
  const std::vector<Node>& nodes = batch.job.plan.nodes;
  for (int index = 0; index < std::ssize(nodes); ++index) {
    Step& step = add(makeStep(batch, index));
    if (auto* module = dynamic_cast<ModuleStep*>(&step))
      (nodes[index].is(Kind::Sink) ? sinks_ : modules_).push_back(module);
    if (nodes[index].is(Kind::Sink)) continue;
    for (const int earlier : nodes[index].needs) order(*steps_[earlier], step);
  }
  Step& settle = add(std::make_unique<DrainStep>(batch, true));
  Step& end = add(std::make_unique<DrainStep>(batch, false));
  order(settle, end);
  for (std::size_t index = 0; index < nodes.size(); ++index) {
    Step& step = *steps_[index];
    if (!nodes[index].is(Kind::Sink)) {
      if (step.successors_.empty()) order(step, settle);
    } else if (nodes[index].instance->type->batched) {
      order(settle, step);
      order(step, end);
    }
  }
}

Step& Traversal::add(std::unique_ptr<Step> step) {
  step->resume_ = [this, own = step.get()] { runFrom(own); };
  return *steps_.emplace_back(std::move(step));
}

void Traversal::order(Step& first, Step& second) {
  first.successors_.push_back(&second);
  ++second.predecessors_;
}

void Traversal::start() {
  for (const auto& step : steps_) step->reset();
  runFrom(steps_[0].get());
}

// Once this worker has counted a step down without getting it, another may finish the batch and
// start the next. From then on it touches only the lists of successors, which never change.
void Traversal::runFrom(Step* step) noexcept {
  while (step != nullptr && step->proceed()) {
    if (step == steps_.back().get()) {
      for (ModuleStep* module : modules_) module->dropFrames();
      finished_();
      return;
    }
    for (Step* next : std::exchange(step, nullptr)->successors_) {
      if (--next->pending_ != 0) continue;
      if (step == nullptr) {
        step = next;  // It goes on here, where its inputs are in the cache.
      } else {
        workers_.offer(next->resume_);
      }
    }
  }
}

double Traversal::hostSeconds() const {
  double seconds = 0;
  for (const auto& step : steps_) seconds += step->hostSeconds_;
  return seconds;
}

}  // namespace convoy::detail
