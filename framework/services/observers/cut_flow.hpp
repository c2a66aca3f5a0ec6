#pragma once

#include <convoy/report.hpp>
#include <convoy/services/coverage.hpp>

#include "batch/batch.hpp"

namespace convoy::detail {

/// Adds up the weights of the events that pass each node. The sums do not depend on the batches.
class CutFlow final : public Observer {
 public:
  explicit CutFlow(std::size_t nodes) : passed_(nodes) {}

  /// Of the events that the source has passed.
  SampleTotals read() const { return passed_[0].rounded(); }
  void addTo(Report& report) const;

 private:
  void batchCommitted(const Batch& batch) override;

  std::vector<WeightSums> passed_;  ///< By node.
  bool weighted_ = false;
};

}  // namespace convoy::detail
