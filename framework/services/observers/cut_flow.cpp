#include "observers/cut_flow.hpp"

#include <algorithm>

#include "observers/outcome_count.hpp"

namespace convoy::detail {

namespace {

WeightSums withPassed(WeightSums sums, const Batch& batch, int node) {
  const std::span<const Outcome> outcomes = batch.events.outcomes(node);
  for (int event = 0; event < std::ssize(outcomes); ++event) {
    if (outcomes[event] == Outcome::Passed) sums.add(batch.events.weights[event]);
  }
  return sums;
}

}  // namespace

// This is serial, so it avoids adding event by event wherever the result is known without.
void CutFlow::batchCommitted(const Batch& batch) {
  weighted_ = weighted_ || batch.events.isWeighted;
  const WeightSums all = weighted_ ? withPassed({}, batch, 0) : WeightSums();
  for (int node = 0; node < std::ssize(passed_); ++node) {
    WeightSums& sums = passed_[node];
    const int events = countOutcome(batch, node, Outcome::Passed);
    if (!weighted_) {
      sums = {sums.events + events, sums.sumW + events, sums.sumW2 + events};
    } else if (node > 0 && events == all.events) {
      sums = {sums.events + events, sums.sumW + all.sumW, sums.sumW2 + all.sumW2};
    } else {
      sums = withPassed(sums, batch, node);
    }
  }
}

void CutFlow::addTo(Report& report) const {
  for (std::size_t node = 0; node < passed_.size(); ++node) {
    const SampleTotals totals = passed_[node].rounded();
    report.rows[node].stats.sumW = totals.sumW;
    report.rows[node].stats.sumW2 = totals.sumW2;
  }
}

}  // namespace convoy::detail
