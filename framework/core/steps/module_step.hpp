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

  /// See `ModuleType::makeStageData`. A sink that follows luminosity blocks has one for each.
  void* stageData(std::size_t block = 0);
  /// For a source: which of the events that it has claimed is the first of the batch.
  void setFirstInClaim(int first) { firstInClaim_ = first; }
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
  ColumnPacker packer;
  Frames frames;

 private:
  std::byte* allocate(const OutputSpec& output, int event, std::size_t bytes) final;
  void paintPadding(const OutputSpec& output, int event) final {
    paddingCheck_->paint(output, event, outputs[output.index]->of(event));
  }
  EventHeader* readHeaders() final;
  void* state(int index) final;
  void addHold() final;
  void dropHold() final { Step::dropHold(); }

  /// Calls `work` for the events of each luminosity block in turn, with `events` narrowed to those.
  /// For a module that does not follow blocks, it calls `work` once, with no block.
  void forEachBlock(const std::function<void(std::size_t index, std::optional<RunAndBlock>)>& work);
  EventLoop loopOver(std::span<const int> some, DeviceScope* device, std::size_t block = 0);
  void callOnce(DeviceScope* device, std::size_t block);
  void callForEach(std::span<const int> some, DeviceScope* device);
  void identify(EventHeader* headers) noexcept;
  void checkOutputs();
  void checkWeights();

  std::vector<std::shared_ptr<void>> stageData_;  ///< By block.
  int firstInClaim_ = 0;
  std::vector<std::shared_ptr<void>> slotStates_;  ///< By set, and then by member.
  std::mutex allocating_;
  std::unique_ptr<PaddingCheck> paddingCheck_;
};

}  // namespace convoy::detail
