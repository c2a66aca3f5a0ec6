#pragma once

#include "run/batch.hpp"

namespace convoy::detail {

class Traversal;

/// One node's work on one slot's batch. A step never waits: it takes a hold for each thing that it
/// would wait for and returns, and it goes on, on some worker, when the last hold is released.
class Step : public Work, private Waiter {
 public:
  Step(Traversal& traversal, int node);
  Step(const Step&) = delete;
  Step& operator=(const Step&) = delete;
  virtual ~Step() = default;

  void run() noexcept final;

  /// When the step began to wait, or 0 if it is not waiting.
  double waitingSince() const { return waitingSince_.load(std::memory_order_relaxed); }

 protected:
  /// Returns true when there is nothing more to do. `round` counts the calls for this batch.
  virtual bool advance(int round) = 0;
  /// Whether the step runs even in a batch that has halted.
  virtual bool essential() const { return false; }

  void addHold() { holds_.fetch_add(1); }
  void dropHold();
  /// Holds the step until all that is enqueued on the lane has run.
  void awaitLane(Lane& lane);

  /// Opens and closes a round of work on the node's lane, which must have some.
  Lane& enterLane(int round);
  void leaveLane();
  /// Makes the node's products available to the nodes that read them on the device.
  void publish();

  Batch& batch;
  const int node;
  std::vector<int> events;  ///< Those that the node runs for.

 private:
  friend class Traversal;
  void guardReached(const std::exception_ptr& error) noexcept final;
  /// Returns false if the step is on hold.
  bool proceed() noexcept;

  Traversal& traversal_;
  std::atomic<int> pending_ = 0;  ///< Predecessors that have not finished.
  std::atomic<int> holds_ = 0;
  std::atomic<double> waitingSince_ = 0;
  int round_ = 0;
  bool done_ = false;
  std::vector<std::pair<Lane*, Card::RecordedGuard>> awaited_;
};

}  // namespace convoy::detail
