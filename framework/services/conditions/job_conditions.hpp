#pragma once

#include <ranges>

#include "conditions/conditions_step.hpp"

namespace convoy::detail {

/// A cache for each conditions module of a plan. It has to be destroyed before the devices' pools.
class JobConditions final : public LastingProducts {
 public:
  explicit JobConditions(const Plan& plan) : plan_(plan) {}

  std::unique_ptr<Step> makeStep(Batch& batch, int node) override {
    ConditionsCache& cache = caches_.try_emplace(plan_.nodes[node].instance, bytes_).first->second;
    auto step = std::make_unique<ConditionsStep>(batch, node, cache, latestSteps_);
    latestSteps_[node] = step.get();
    return step;
  }

  // Derived conditions may hold on to those that they are made of, and so go first.
  void freeMemory() override {
    for (const Node& node : plan_.nodes | std::views::reverse) {
      if (!node.is(Kind::Conditions)) continue;
      caches_.at(node.instance).forgetUnused(1);
      caches_.at(node.instance).dropUploads();
    }
  }

 private:
  const Plan& plan_;
  std::atomic<std::size_t> bytes_ = 0;
  std::map<const Instance*, ConditionsCache> caches_;
  std::map<int, const ConditionsStep*> latestSteps_;  ///< Of the slot that is being made, by node.
};

}  // namespace convoy::detail
