#pragma once

#include "conditions/conditions_cache.hpp"
#include "steps/step.hpp"

namespace convoy::detail {

/// Points each event at the conditions of its luminosity block, or at their one conversion or
/// upload. While another batch is loading from the same module, a step that lacks a range is on
/// hold.
class ConditionsStep final : public Step {
 public:
  /// `steps` has the slot's earlier steps of conditions, by node.
  ConditionsStep(Batch& batch, int node, ConditionsCache& cache,
                 const std::map<int, const ConditionsStep*>& steps);

 private:
  bool advance(int round) override;
  std::size_t endBatch() override;

  /// Returns null if the step has to wait.
  LoadedConditions* conditionsOf(int event);
  ConditionsCache::Entry load(int event);
  TableRef find(LoadedConditions& conditions, int product, int event);
  /// Notes memory that the batch has caused to be taken.
  void count(std::size_t bytes) { bytes_ += std::exchange(hasTakenAny_, true) ? bytes : 0; }

  ConditionsCache& cache_;
  std::map<int, const ConditionsStep*> makers_;  ///< By input.
  std::vector<LoadedConditions*> ofEvents_;
  std::size_t next_ = 0;  ///< Among the events.
  std::vector<ConditionsCache::Entry> held_;
  std::vector<OwnedBlock> staging_;
  /// The first range is left out, since a batch of any size may need one.
  std::size_t bytes_ = 0;
  bool hasTakenAny_ = false;
};

}  // namespace convoy::detail
