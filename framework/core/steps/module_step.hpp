#pragma once

#include "steps/column_packer.hpp"
#include "steps/frames.hpp"
#include "steps/step.hpp"

namespace convoy::detail {

/// Calls a module on the host, for each of its events or once for all, and is the `Scope` behind
/// their `Event`s.
class ModuleStep : public Step, protected Scope {
 public:
  ModuleStep(Batch& batch, int node);

  /// See `ModuleType::makeParcel`.
  void* parcel(std::size_t stretch = 0);
  /// For a source: which of the events in the parcel is the first of the batch.
  void setFirstInParcel(int first) { firstInParcel_ = first; }
  /// For a sink: its serial stage, which the scheduler calls when it is the batch's turn.
  void commit();
  /// Called once all streams of the batch have drained.
  virtual void drained() { frames.unwind(); }
  /// Destroys what the step keeps between batches that may hold memory of the budget.
  void freeMemory();

 protected:
  bool advance(int round) override;

  /// Selects the events and points the scope at the batch. Returns whether there are any.
  bool begin();
  /// Runs the module as far as it gets without waiting. Returns true if it has ended for all
  /// events.
  bool callModule(DeviceScope* device);

  /// See `EventStreams::stateSet`.
  virtual int stateSet() { return 0; }

  const ModuleType& type;
  Module& module;
  OverrunGuard overruns;
  ColumnPacker packer;
  Frames frames;

 private:
  std::byte* allocate(const OutputSpec& output, int event, std::size_t bytes) final;
  void guard(const OutputSpec& output, int event) final {
    overruns.paint(output.product, event, refs[output.product][event]);
  }
  void* state(int index) final;
  void addHold() final;
  void dropHold() final { Step::dropHold(); }

  /// A *stretch* is those events of a batch that follow each other in one luminosity block. This
  /// calls `work` for each, with `events` narrowed to it. The whole batch is one stretch, with no
  /// block, for a module that does not follow blocks.
  void forEachStretch(
      const std::function<void(std::size_t stretch, std::optional<RunAndBlock>)>& work);
  EventLoop loopOver(std::span<const int> some, DeviceScope* device, std::size_t stretch = 0);
  void callOnce(DeviceScope* device, std::size_t stretch);
  void callForEach(std::span<const int> some, DeviceScope* device);
  void checkOutputs();
  void checkWeights();

  std::vector<std::shared_ptr<void>> parcels_;  ///< By stretch.
  int firstInParcel_ = 0;
  std::vector<std::shared_ptr<void>> slotStates_;  ///< By set, and then by member.
  std::mutex allocating_;
};

}  // namespace convoy::detail
