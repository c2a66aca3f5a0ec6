#include "steps/traversal.hpp"

#include "steps/copy_step.hpp"
#include "steps/device_step.hpp"
#include "steps/drain_step.hpp"
#include "steps/formula_step.hpp"
#include "steps/rejoin_step.hpp"

namespace convoy::detail {

namespace {

std::unique_ptr<Step> makeStep(Batch& batch, int index) {
  const Node& node = batch.job.plan.nodes[index];
  if (node.role == Node::Role::Rejoin) return std::make_unique<RejoinStep>(batch, index);
  if (node.instance->type->kind == Kind::Conditions)
    return batch.job.conditions->makeStep(batch, index);
  if (node.role != Node::Role::Module) return std::make_unique<CopyStep>(batch, index);
  if (!node.instance->formula.empty()) return std::make_unique<FormulaStep>(batch, index);
  if (node.onDevice) return std::make_unique<DeviceStep>(batch, index);
  return std::make_unique<ModuleStep>(batch, index);
}

}  // namespace

Traversal::Traversal(Batch& batch, std::function<void()> finished)
    : batch_(batch), finished_(std::move(finished)) {
  const std::vector<Node>& nodes = batch.job.plan.nodes;
  for (int index = 0; index < std::ssize(nodes); ++index) {
    Step& step = add(makeStep(batch, index));
    if (auto* module = dynamic_cast<ModuleStep*>(&step))
      (nodes[index].is(Kind::Sink) ? sinks_ : modules_).push_back(module);
    if (nodes[index].is(Kind::Sink)) continue;
    for (const int earlier : nodes[index].needs) order(*steps_[earlier], step);
    for (const int earlier : nodes[index].after) order(*steps_[earlier], step);
  }
  Step& settle = add(std::make_unique<DrainStep>(batch, true));
  Step& end = add(std::make_unique<DrainStep>(batch, false));
  order(settle, end);
  for (std::size_t index = 0; index < nodes.size(); ++index) {
    Step& step = *steps_[index];
    if (!nodes[index].is(Kind::Sink)) {
      if (step.successors_.empty()) order(step, settle);
    } else if (nodes[index].isCalled(Calling::WholeBatch)) {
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
  for (const auto& step : steps_) (*step).reset();
  runFrom(steps_[0].get());
}

// After a decrement that does not reach 0, another worker may finish the batch and reuse the slot.
// From then on this one reads only the lists of successors, which never change.
void Traversal::runFrom(Step* step) noexcept {
  while (step != nullptr && step->proceed()) {
    if (step == steps_.back().get()) {
      for (ModuleStep* module : modules_) module->drained();
      finished_();
      return;
    }
    for (Step* next : std::exchange(step, nullptr)->successors_) {
      if (--next->pending_ != 0) continue;
      if (step == nullptr) {
        step = next;  // It goes on here, where its inputs are in the cache.
      } else {
        batch_.job.workers.offer(next->resume_);
      }
    }
  }
}

std::size_t Traversal::close() {
  std::size_t bytes = batch_.close();
  for (const auto& step : steps_) bytes += step->endBatch();
  return bytes;
}

void Traversal::freeMemory() {
  for (ModuleStep* module : modules_) module->freeMemory();
}

double Traversal::longestWait() const {
  const auto waitOf = [](const auto& step) { return step->waitedSeconds_; };
  return waitOf(*std::ranges::max_element(steps_, {}, waitOf));
}

std::vector<NodeCost> Traversal::costs() const {
  std::vector<NodeCost> all(batch_.job.plan.nodes.size());
  for (std::size_t node = 0; node < all.size(); ++node)
    all[node] = {static_cast<int>(steps_[node]->events.size()), steps_[node]->hostSeconds_,
                 batch_.workOf(static_cast<int>(node)).traffic.bytes};
  return all;
}

}  // namespace convoy::detail
