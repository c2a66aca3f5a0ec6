#include "observers/cut_flow.hpp"

#include <algorithm>
#include <array>

#include "observers/outcome_count.hpp"

namespace convoy::detail {

namespace {

/// It has no branch for an event, which a filter would make random.
WeightSums withPassed(WeightSums sums, const Batch& batch, int node) {
  const std::span<const Outcome> outcomes = batch.events.outcomes(node);
  for (int event = 0; event < std::ssize(outcomes); ++event) {
    const std::array choice{0.0, batch.events.weights[event]};
    sums.add(choice[outcomes[event] == Outcome::Passed ? 1 : 0]);
  }
  return sums;
}

}  // namespace

// This is serial, so it avoids adding event by event wherever the result is known without. A node
// passes only events that those it needs have passed, so the same number means the same events.
void CutFlow::batchCommitted(const Batch& batch) {
  weighted_ = weighted_ || batch.events.isWeighted;
  for (int node = 0; node < std::ssize(passed_); ++node) {
    WeightSums& sums = passed_[node];
    const std::int64_t events = sums.events + countOutcome(batch, node, Outcome::Passed);
    const std::vector<int>& needs = batch.job.plan.nodes[node].needs;
    const auto same =
        std::ranges::find(needs, events, [this](int earlier) { return passed_[earlier].events; });
    if (!weighted_) {
      sums.sumW = sums.sumW2 = events;
    } else {
      sums = same != needs.end() ? passed_[*same] : withPassed(sums, batch, node);
    }
    sums.events = events;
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
