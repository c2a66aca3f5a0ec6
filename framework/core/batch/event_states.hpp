#pragma once

#include <functional>

#include "batch/failure_log.hpp"
#include "plan/plan.hpp"

namespace convoy::detail {

/// How far each event of a batch has come: its identity and weight, and what each node has made of
/// it.
///
/// The host enqueues a node's kernels before it knows whether earlier kernels have failed or
/// rejected an event. A mask on the device makes them skip such an event. Until the batch has
/// settled, an outcome of `Passed` on the device therefore only means that the work is enqueued.
class EventStates {
 public:
  explicit EventStates(const Plan& plan)
      : plan_(plan), outcomes_(plan.nodes.size()), decisions_(plan.nodes.size()) {}

  /// `alarms` has a word for each event in memory that kernels can reach, unless there are no
  /// kernels.
  void open(std::int64_t position, int events, const AlarmCause** alarms);

  /// Fills `events` with those that all the nodes before `node` have passed, without the
  /// `excluded`.
  void select(int node, std::span<const Failure> excluded, std::vector<int>& events);
  /// Says where the host will find the mask of a filter on the device, once its stream has got
  /// there.
  void expectDecisions(int filter, const MaskWord* decisions) { decisions_[filter] = decisions; }
  void applyDecisions(int filter);
  bool hasAlarm(int event) const {
    return std::atomic_ref(alarms_[event]).load(std::memory_order_acquire) != nullptr;
  }
  /// Whether a kernel has failed or rejected the event. The node's stream must have drained.
  bool isMasked(int node, int event) const;
  /// Whether the node, which has ended, has failed the event, or some kernel has.
  bool hasFailedIn(int node, int event) const {
    return outcomes_[node][event] == Outcome::Failed || (alarms_ != nullptr && hasAlarm(event));
  }
  /// Once all streams have drained, corrects the outcomes by what the kernels have found, and
  /// leaves `failures` with the first failure of each event.
  void settle(std::vector<Failure>& failures);

  /// What identifies each event. The first call has the source read that, and any thread may make
  /// it. If the source fails, it halts the batch.
  EventHeader* headers();
  /// Null until `headers` has been called.
  EventHeader* knownHeaders() const { return knownHeaders_.load(std::memory_order_acquire); }
  Outcome* outcomes(int node) { return outcomes_[node].data(); }
  std::span<const Outcome> outcomes(int node) const { return outcomes_[node]; }
  const AlarmCause** alarm(int event) const { return alarms_ + event; }

  std::vector<double> weights;
  bool isWeighted = false;  ///< Whether any weight is not 1. It is set once the source has ended.
  std::function<void(EventHeader*)> readHeaders;  ///< The source's step sets it.

 private:
  void skipUnlessNeedsPassed(int node);

  const Plan& plan_;
  std::int64_t position_ = 0;
  int size_ = 0;
  std::mutex readingHeaders_;
  std::vector<EventHeader> headers_;
  std::atomic<EventHeader*> knownHeaders_ = nullptr;
  std::vector<std::vector<Outcome>> outcomes_;  ///< By node, and then by event.
  std::vector<const MaskWord*> decisions_;      ///< By node.
  const AlarmCause** alarms_ = nullptr;
};

}  // namespace convoy::detail
