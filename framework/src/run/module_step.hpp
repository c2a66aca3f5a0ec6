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
  /// Called round each stretch of an event's code on the device.
  virtual void beforeEvent(int /*event*/) {}
  virtual void afterEvent() {}

  /// Runs `call`, which returns the event's state, and contains what it throws.
  template <class Call>
  void attempt(Activity& activity, int event, const Call& call) {
    activity.enter(node, batch.headers[event].number);
    try {
      const Batch::State state = call();
      if (state != Batch::State::Skipped) checkOutputs(event);
      batch.states[node][event] = state;
    } catch (...) {
      batch.blame(node, event);
    }
  }

  /// `attempt`s `call(event)` for all events, on several threads if that pays and is allowed.
  template <class Call>
  void attemptAll(bool serial, const Call& call) {
    const auto part = [&](int first, int last) {
      Activity& activity = batch.commons.workers.activity();
      for (int i = first; i < last && !batch.halted(); ++i)
        attempt(activity, events[i], [&] { return call(events[i]); });
      activity.leave();
    };
    if (serial || !states_.empty()) {
      part(0, static_cast<int>(events.size()));
    } else {
      spread(static_cast<int>(events.size()), std::cref(part));
    }
  }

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

  TableRef& makeTable(const OutputSpec& output, int event, std::int64_t capacity,
                      int spareRows) final;
  void* makeObject(const OutputSpec& output, int event) final;
  void* state(int index) final;
  void hold() final { addHold(); }
  void release() final { dropHold(); }

  void checkOutputs(int event) const;
  bool resumeFrames(int round, DeviceScope* device);
  Batch::State resume(Frame& frame);

  std::vector<std::shared_ptr<void>> states_;
  std::deque<Frame> frames_;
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
