#pragma once

#include "run/step.hpp"

namespace convoy::detail {

/// Calls a module for each of its events, and is the `Scope` behind their `Event`s.
class ModuleStep : public Step, protected Scope {
 public:
  ModuleStep(Traversal& traversal, int node);

  /// Destroys what a halted batch has left suspended.
  void dropFrames() { frames_.clear(); }

 protected:
  bool advance(int round) override;

  /// Selects the events and points the scope at the batch.
  void begin();
  /// Runs the producer for the events, as far as each gets. Returns true if all have ended.
  bool callProducer(int round, DeviceScope* device);
  /// Gives all events to `call`, on several threads if that pays and is allowed, and contains what
  /// it throws.
  void sweepAll(bool serial, DeviceScope* device, const std::function<void(Sweep&)>& call);

  const ModuleType& type;
  Module& module;

 private:
  /// A coroutine's event, with the objects that it holds references to.
  struct Frame {
    Frame(Scope& scope, int index, DeviceScope* device, bool immediate)
        : index(index),
          event(Access::event(scope, index)),
          context(Access::context(event, device, immediate)) {}
    int index;
    Event event;
    ScopedContext context;
    std::optional<Task> task;
  };

  std::byte* allocate(const OutputSpec& output, int event, std::size_t bytes) final;
  void* state(int index) final;
  void hold() final { addHold(); }
  void release() final { dropHold(); }

  void sweep(std::span<const int> some, DeviceScope* device,
             const std::function<void(Sweep&)>& call);
  void checkOutputs();
  bool resumeFrames(int round, DeviceScope* device);
  void resume(Frame& frame, DeviceScope* device);

  std::vector<std::shared_ptr<void>> states_;
  std::deque<Frame> frames_;
  std::mutex allocating_;
};

/// Decodes the records that the scheduler has read.
class SourceStep final : public ModuleStep {
 public:
  using ModuleStep::ModuleStep;

  const Records* records = nullptr;
  int firstRecord = 0;

 private:
  bool advance(int round) override;
};

/// Is not part of the traversal: the scheduler calls `write` when it is the batch's turn.
class SinkStep final : public ModuleStep {
 public:
  using ModuleStep::ModuleStep;
  void write();
};

}  // namespace convoy::detail
