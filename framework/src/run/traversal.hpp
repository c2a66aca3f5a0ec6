#pragma once

#include "run/module_step.hpp"

namespace convoy::detail {

/// Takes one slot's batch through the plan. A node starts when those before it have *enqueued*
/// their work; only a download waits for the device.
class Traversal {
 public:
  /// `finished` is called on a worker once all nodes have run and all streams have drained.
  Traversal(Commons& commons, std::function<void()> finished);

  /// Runs the opened batch, beginning on the calling worker. Its events are the records from
  /// `firstRecord` on.
  void start(const Records& records, int firstRecord);
  /// Hands the finished batch's events to the sinks.
  void write();
  /// The time since which some step has been waiting, and its node. Safe from any thread.
  std::optional<std::pair<double, int>> longestWait() const;

  Batch batch;

 private:
  friend class Step;
  void runFrom(Step* step) noexcept;

  std::function<void()> finished_;
  std::vector<std::unique_ptr<Step>> steps_;  ///< By node, and then the one that drains.
  std::vector<ModuleStep*> modules_;
  std::vector<SinkStep*> sinks_;
  int leaves_ = 0;
};

}  // namespace convoy::detail
