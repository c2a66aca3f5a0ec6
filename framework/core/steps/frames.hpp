#pragma once

#include "batch/batch.hpp"
#include "steps/fiber_supply.hpp"

namespace convoy::detail {

/// Calls a module whose events can be suspended. A *frame* is the call for one event. It is
/// suspended either by `co_await`, or from any depth of its code if it runs on a fiber. In both
/// cases the other events of the batch go on, and the frame is resumed in the step's next round.
class Frames {
 public:
  Frames(Batch& batch, int node, Scope& scope);

  /// Resumes the suspended frames, and starts those of `events` that have not been started. Returns
  /// whether all have ended.
  bool runRound(std::span<const int> events, DeviceScope* device);
  /// Ends the frames that a halted batch has left suspended, and makes ready for the next batch.
  /// The streams must have drained.
  void unwind();

  // These act on the frame that is running.

  /// See `BatchStream::suspend`.
  bool suspend();
  /// See `BatchStream::abandon`.
  [[noreturn]] void abandon();
  /// Throws if the frame is being unwound, since no reply could resume it.
  void noteAwaitedReply();

 private:
  /// The call for one event, with the objects that it holds references to.
  struct Frame {
    Frame(Scope& scope, int index, DeviceScope* device, bool reportsCalls)
        : index(index),
          event(Access::event(scope, index)),
          context(Access::context(event, device, reportsCalls)) {}
    int index;
    bool ended = false;
    bool awaitsReply = false;
    Event event;
    ScopedContext context;
    std::optional<Task> task;      ///< Set while a coroutine is under way.
    std::unique_ptr<Fiber> fiber;  ///< Set while the frame's code is on a fiber.
  };

  bool hasFramesToStart() const { return started_ < events_.size(); }
  bool mayStartFrame() const;
  /// Starts one frame after another. On a fiber, it returns after a frame that has kept the fiber.
  void startFrames();
  void resume(Frame& frame);
  void enter(Frame& frame);
  /// Takes back the fiber that a frame has just left, unless the frame is suspended on it.
  void reclaimFiber(Frame& frame);
  void leaveFiber();
  /// Calls the module, or resumes its coroutine, and records how that ends.
  void call(Frame& frame) noexcept;
  void callUntilAwait(Frame& frame);

  Batch& batch_;
  const int node_;
  Scope& scope_;
  const ModuleType& type_;
  Module& module_;
  std::span<const int> events_;
  DeviceScope* device_ = nullptr;
  Heartbeat* heartbeat_ = nullptr;  ///< Of the worker that runs this round.

  std::deque<Frame> frames_;
  std::size_t started_ = 0;     ///< Of the events.
  std::size_t stackBytes_ = 0;  ///< What the suspended fibers are using.
  Frame* running_ = nullptr;
  bool unwinding_ = false;
  FiberSupply fibers_;
  std::unique_ptr<Fiber> starter_;  ///< It runs `startFrames`, until a frame is suspended on it.
};

}  // namespace convoy::detail
