#include "run/traversal.hpp"

#include "run/device_step.hpp"
#include "run/transfer_step.hpp"

namespace convoy::detail {

namespace {

/// Ends the batch only when every stream has run dry, so that memory is never recycled under a
/// kernel, be it one whose product nobody reads or one of a batch that has failed.
class DrainStep final : public Step {
 public:
  explicit DrainStep(Traversal& traversal) : Step(traversal, 0) {}

 private:
  bool essential() const override { return true; }

  bool advance(int round) override {
    if (round > 0) {
      if (batch.alarms == nullptr || batch.halted()) return true;
      for (int event = 0; event < batch.size; ++event) batch.collectAlarm(event);
      return true;
    }
    for (Lane& lane : batch.lanes) {
      if (batch.halted()) lane.abandon();
      contain([&] { lane.submit(); });
      contain([&] { awaitLane(lane); });
    }
    return false;
  }

  template <class Action>
  void contain(const Action& action) {
    try {
      action();
    } catch (...) {
      batch.blame(node, -1);
    }
  }
};

std::unique_ptr<Step> makeStep(Traversal& traversal, int index) {
  const Node& node = traversal.batch.plan.nodes[index];
  if (node.instance->type->kind == Kind::Conditions)
    return std::make_unique<ConditionsStep>(traversal, index);
  if (node.role != Node::Role::Module) return std::make_unique<TransferStep>(traversal, index);
  if (node.is(Kind::Source)) return std::make_unique<SourceStep>(traversal, index);
  if (node.is(Kind::Sink)) return std::make_unique<SinkStep>(traversal, index);
  if (node.is(Kind::DeviceProducer)) return std::make_unique<DeviceStep>(traversal, index);
  return std::make_unique<ModuleStep>(traversal, index);
}

}  // namespace

Traversal::Traversal(Commons& commons, std::function<void()> finished)
    : batch(commons), finished_(std::move(finished)) {
  for (int index = 0; index < std::ssize(batch.plan.nodes); ++index) {
    Step* step = steps_.emplace_back(makeStep(*this, index)).get();
    if (auto* sink = dynamic_cast<SinkStep*>(step)) {
      sinks_.push_back(sink);
      continue;
    }
    if (auto* module = dynamic_cast<ModuleStep*>(step)) modules_.push_back(module);
    if (batch.plan.nodes[index].successors.empty()) ++leaves_;
  }
  steps_.push_back(std::make_unique<DrainStep>(*this));
}

void Traversal::start(const Records& records, int firstRecord) {
  for (const auto& step : steps_) {
    step->pending_.store(
        step == steps_.back() ? leaves_ : batch.plan.nodes[step->node].predecessors,
        std::memory_order_relaxed);
    step->round_ = 0;
    step->done_ = false;
  }
  auto& source = static_cast<SourceStep&>(*steps_[0]);
  source.records = &records;
  source.firstRecord = firstRecord;
  runFrom(&source);
}

// Once this worker has counted a step down without getting it, another may finish the batch and
// start the next, so only the plan is safe to touch from then on.
void Traversal::runFrom(Step* step) noexcept {
  Step* drain = steps_.back().get();
  while (step != nullptr && step->proceed()) {
    if (step == drain) {
      for (ModuleStep* module : modules_) module->dropFrames();
      finished_();
      return;
    }
    const std::vector<int>& successors = batch.plan.nodes[step->node].successors;
    step = successors.empty() && --drain->pending_ == 0 ? drain : nullptr;
    for (const int index : successors) {
      Step* next = steps_[index].get();
      if (--next->pending_ != 0) continue;
      if (step == nullptr) {
        step = next;  // Goes on here, where the inputs are in the cache.
      } else {
        batch.commons.workers.enqueue(*next);
      }
    }
  }
}

void Traversal::write() {
  for (SinkStep* sink : sinks_) sink->write();
}

std::optional<std::pair<double, int>> Traversal::longestWait() const {
  std::optional<std::pair<double, int>> longest;
  for (const auto& step : steps_) {
    const std::pair wait(step->waitingSince(), step->node);
    if (wait.first > 0 && (!longest || wait < *longest)) longest = wait;
  }
  return longest;
}

}  // namespace convoy::detail
