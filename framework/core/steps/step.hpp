#pragma once

#include "batch/batch.hpp"

namespace convoy::detail {

/// One node's work on one slot's batch. A step does not make its thread wait. It takes a *hold* for
/// each thing that it would wait for, and returns. When the last hold is dropped, a worker goes on
/// with its next *round*.
class Step : private Waiter {
 public:
  Step(Batch& batch, int node) : batch(batch), node(node), planned(batch.job.plan.nodes[node]) {}
  Step(const Step&) = delete;
  Step& operator=(const Step&) = delete;
  virtual ~Step() = default;

 protected:
  /// Runs a round, counted from 0. Returns true if it was the last.
  virtual bool advance(int round) = 0;
  /// Whether the step only waits for others. It then runs even in a batch that has halted.
  virtual bool isDrain() const { return false; }
  /// Lets go of what the step has kept for a batch, once nothing uses its products. Returns the
  /// bytes that it has used outside the batch's arenas.
  virtual std::size_t endBatch() { return 0; }

  /// Finds the events that the node is to run for. Returns whether there are any.
  bool selectEvents();
  void setOutcomes(Outcome outcome);
  /// Calls `work` as an activity of this node, and records what it throws as an error of the batch.
  void perform(Activity::Kind kind, const std::function<void()>& work) noexcept;

  void addHold() { holds_.fetch_add(1); }
  void dropHold();
  /// Enqueues what is recorded, and holds the step until the stream has run it.
  void awaitStream(StreamRecorder& stream);

  // These are for a node on the device.

  StreamRecorder& recorder() const { return batch.streamOf(node); }
  /// Puts the node behind those that it follows, and gives it a mask that covers theirs.
  void joinStream();
  /// The node's mask, which is made now if the node has none.
  MaskWord* ensureMask();
  /// Removes from `events` those that kernels have masked. The stream must have drained.
  void dropMaskedEvents();
  /// Submits the node's calls, unless the next node will, and records a guard if another stream
  /// needs one.
  void endNode();

  Batch& batch;
  const int node;
  const Node& planned;
  std::vector<int> events;  ///< Those that the node runs for, by their index in the batch.

 private:
  friend class Traversal;
  void reset();
  /// Runs rounds until the step has ended, and returns true, or until it is on hold.
  bool proceed() noexcept;
  void releaseMemory();
  void guardReached(const std::exception_ptr& error) noexcept final;

  // The traversal sets these three once.
  std::vector<Step*> successors_;
  int predecessors_ = 0;
  std::function<void()> resume_;

  std::atomic<int> pending_ = 0;  ///< Predecessors that have not ended.
  std::atomic<int> holds_ = 0;
  int round_ = 0;
  bool done_ = false;
  double hostSeconds_ = 0, waitedSeconds_ = 0;
  std::optional<ObservedActivity> wait_;
  std::vector<std::pair<StreamRecorder*, PooledDevice::RecordedGuard>> awaited_;
};

}  // namespace convoy::detail
