#include "steps/frames.hpp"

#include <algorithm>

namespace convoy::detail {

namespace {

/// Events with deep stacks run in smaller groups, since their stacks are outside the budget.
constexpr std::size_t mostStackBytes = 64 << 20;

}  // namespace

Frames::Frames(Batch& batch, int node, Scope& scope)
    : batch_(batch),
      node_(node),
      scope_(scope),
      type_(*batch.job.plan.nodes[node].instance->type),
      module_(*batch.job.plan.nodes[node].instance->module) {}

bool Frames::runRound(std::span<const int> events, DeviceScope* device) {
  events_ = events;
  device_ = device;
  heartbeat_ = &batch_.job.workers.heartbeat();
  stackBytes_ = 0;
  bool ended = true;
  for (Frame& frame : frames_) {
    if (batch_.halted()) return true;
    if (!frame.ended) resume(frame);
    ended &= frame.ended;
  }
  if (ended) frames_.clear();

  if (!type_.onFiber) startFrames();
  while (mayStartFrame() && (starter_ = fibers_.take())) {
    starter_->start([this] { startFrames(); });
    starter_->resume();
    if (starter_ != nullptr) {
      fibers_.give(std::move(starter_));
    } else {
      reclaimFiber(*running_);  // That event has left the fiber midway, and so has taken it.
    }
  }
  fibers_.release();
  return batch_.halted() || (std::ranges::all_of(frames_, &Frame::ended) && !hasFramesToStart());
}

bool Frames::mayStartFrame() const {
  return hasFramesToStart() && stackBytes_ < mostStackBytes && !batch_.halted();
}

// To change stacks costs as much as a short event, so one fiber serves all that do not wait.
void Frames::startFrames() {
  const bool reportsCalls = batch_.job.settings.debug || type_.onFiber;
  while (mayStartFrame()) {
    Frame& frame = frames_.emplace_back(scope_, events_[started_++], device_, reportsCalls);
    enter(frame);
    call(frame);
    if (frame.fiber) return;
    if (frame.ended) frames_.pop_back();
  }
}

void Frames::resume(Frame& frame) {
  // What a failed or skipped kernel has left behind is not for a coroutine to read.
  if (!frame.fiber && device_ != nullptr && batch_.events.isMasked(node_, frame.index)) {
    batch_.events.outcomes(node_)[frame.index] = Outcome::NotRun;
    frame.task.reset();
    frame.ended = true;
    return;
  }
  enter(frame);
  if (!type_.onFiber) {
    call(frame);
    return;
  }
  if (!frame.fiber) {
    frame.fiber = fibers_.take();
    if (!frame.fiber) return;  // None is free, so the next round tries again.
    frame.fiber->start([this, &frame] { call(frame); });
  }
  frame.fiber->resume();
  reclaimFiber(frame);
}

void Frames::enter(Frame& frame) {
  heartbeat_->moveTo(scope_, frame.index);
  running_ = &frame;
}

void Frames::reclaimFiber(Frame& frame) {
  if (frame.ended || frame.fiber->hasReturned()) {
    fibers_.give(std::move(frame.fiber));
  } else {
    stackBytes_ += frame.fiber->depth();
  }
}

void Frames::leaveFiber() {
  if (!running_->fiber) running_->fiber = std::move(starter_);
  running_->fiber->suspend();
}

void Frames::call(Frame& frame) noexcept {
  try {
    callUntilAwait(frame);
    if (frame.ended) batch_.events.outcomes(node_)[frame.index] = Outcome::Passed;
  } catch (...) {
    frame.task.reset();
    frame.ended = true;
    if (device_ != nullptr) device_->afterThrow();
    // An event is unwound by an exception, which must not hide the cause.
    if (!unwinding_ && !(type_.onFiber && batch_.events.hasAlarm(frame.index)))
      batch_.failures.recordException(node_, frame.index, true);
  }
}

void Frames::callUntilAwait(Frame& frame) {
  if (device_ != nullptr) device_->beforeEvent(frame.index);
  if (!frame.task) frame.task.emplace(type_.start(module_, frame.event, &frame.context));
  if (const Task::Handle handle = Access::handle(*frame.task)) {
    handle.promise().scope = &scope_;
    for (handle.resume(); !handle.done(); handle.resume()) {
      if (device_ == nullptr || device_->atAwait(std::exchange(frame.awaitsReply, false))) return;
    }
    if (handle.promise().error) std::rethrow_exception(handle.promise().error);
  }
  frame.task.reset();
  if (device_ != nullptr) device_->afterEvent();
  frame.ended = true;
}

bool Frames::suspend() {
  leaveFiber();
  return !unwinding_;
}

void Frames::abandon() {
  // A coroutine that is running cannot be destroyed.
  if (running_->task) Access::handle(*running_->task) = nullptr;
  running_->ended = true;
  leaveFiber();
  std::abort();
}

void Frames::noteAwaitedReply() {
  if (unwinding_) throw Error("the batch has been given up");
  running_->awaitsReply = true;
}

void Frames::unwind() {
  unwinding_ = true;
  // A frame may suspend itself again, to wait for something that a later one holds.
  for (bool isAnyLeft = true; std::exchange(isAnyLeft, false);) {
    for (Frame& frame : frames_) {
      if (!frame.fiber) continue;
      running_ = &frame;
      frame.fiber->resume();
      reclaimFiber(frame);
      isAnyLeft |= frame.fiber != nullptr;
    }
  }
  frames_.clear();
  fibers_.release();
  started_ = 0;
  unwinding_ = false;
}

}  // namespace convoy::detail
