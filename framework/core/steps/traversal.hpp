#pragma once

#include "scheduler/batch_sizer.hpp"
#include "steps/module_step.hpp"

namespace convoy::detail {

/// Takes one slot's batch through the plan, with a step for each node. A step starts when those
/// that it needs have *recorded* their work, and not when the device has run it.
///
/// Sinks must see no event that fails anywhere, so they come last. Once all streams have drained
/// and the batch has settled, batch sinks encode it and reducers reduce it. The serial stage of
/// every sink is left to the scheduler.
class Traversal {
 public:
  /// `finished` is called on a worker once all steps have run and all streams have drained.
  Traversal(Batch& batch, std::function<void()> finished);

  /// Runs the opened batch, beginning on the calling worker.
  void start();

  /// Closes the batch. Returns the bytes that it has used.
  std::size_t close();

  /// See `ModuleStep::freeMemory`. The batch must be closed.
  void freeMemory();

  ModuleStep& source() const { return *modules_[0]; }
  const std::vector<ModuleStep*>& sinks() const { return sinks_; }
  /// The seconds for which one step has waited in all, for its device or a reply.
  double longestWait() const;
  /// By node.
  std::vector<NodeCost> costs() const;

 private:
  Step& add(std::unique_ptr<Step> step);
  static void order(Step& first, Step& second);
  void runFrom(Step* step) noexcept;

  Batch& batch_;
  std::function<void()> finished_;
  std::vector<std::unique_ptr<Step>> steps_;  ///< By node, and then those that drain the streams.
  std::vector<ModuleStep*> modules_, sinks_;
};

}  // namespace convoy::detail
