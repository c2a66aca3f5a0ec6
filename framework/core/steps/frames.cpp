#include "steps/frames.hpp"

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
  device_ = device;
  stackBytes_ = 0;
  bool ended = true;
  for (Frame& frame : frames_) {
    if (batch_.halted()) return true;
    if (!frame.ended) proceed(frame);
    ended &= frame.ended;
  }
  if (ended) frames_.clear();

  const bool immediate = batch_.job.settings.debug || type_.onFiber;
  for (; started_ < events.size() && stackBytes_ < mostStackBytes; ++started_) {
    if (batch_.halted()) return true;
    Frame& frame = frames_.emplace_back(scope_, events[started_], device, immediate);
    if (!proceed(frame)) {
      frames_.pop_back();
      break;
    }
    if (frame.ended) frames_.pop_back();
  }
  fibers_.release();
  return frames_.empty() && started_ == events.size();
}

bool Frames::proceed(Frame& frame) {
  // What a failed or skipped kernel has left behind is not for a coroutine to read.
  if (frame.task && !frame.fiber && device_ != nullptr &&
      batch_.events.isMasked(node_, frame.index)) {
    batch_.events.outcomes(node_)[frame.index] = Outcome::NotRun;
    frame.task.reset();
    return frame.ended = true;
  }
  batch_.job.workers.heartbeat().moveTo(scope_.headers[frame.index].number);
  running_ = &frame;
  if (!type_.onFiber) {
    call(frame);
    return true;
  }
  if (!frame.fiber) {
    frame.fiber = fibers_.take();
    if (!frame.fiber) return false;
    frame.fiber->start([this, &frame] { call(frame); });
  }
  resumeFiber(frame);
  return true;
}

void Frames::resumeFiber(Frame& frame) {
  frame.fiber->resume();
  if (frame.ended || frame.fiber->hasReturned()) {
    fibers_.give(std::move(frame.fiber));
  } else {
    stackBytes_ += frame.fiber->depth();
  }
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
  if (!unwinding_) running_->fiber->suspend();
  return !unwinding_;
}

void Frames::abandon() {
  // A coroutine that is running cannot be destroyed.
  if (running_->task) Access::handle(*running_->task) = nullptr;
  running_->ended = true;
  running_->fiber->suspend();
  std::abort();
}

void Frames::noteAwaitedReply() {
  if (unwinding_) throw Error("the batch has been given up");
  running_->awaitsReply = true;
}

void Frames::unwind() {
  unwinding_ = true;
  for (Frame& frame : frames_) {
    running_ = &frame;
    if (frame.fiber) resumeFiber(frame);
  }
  frames_.clear();
  fibers_.release();
  started_ = 0;
  unwinding_ = false;
}

}  // namespace convoy::detail
