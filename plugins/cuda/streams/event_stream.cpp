#include "cuda/streams/event_stream.hpp"

namespace convoy::cuda {

namespace {

constexpr const char* threadReason =
    "its code has thread_local variables, or asks which thread it is on";

}  // namespace

EventStream::Turn::Turn(EventStream& event, bool records) : step_(event.step) {
  step_.timeline.lock();
  if (!std::exchange(event.isNamed_, true)) step_.batch.beforeEvent(event.index_);
  if (records) event.epoch_ = step_.timeline.noteRecording();
}

[[gnu::noinline]] EventStream*& EventStream::running() {
  // NOLINTNEXTLINE(cppcoreguidelines-avoid-non-const-global-variables): calls have no context
  thread_local EventStream* event = nullptr;
  EventStream** address = &event;
  asm volatile("" : "+r"(address));  // Otherwise a caller could reuse it on another thread.
  return *address;
}

void EventStream::begin(int index, int number) {
  index_ = index;
  serial_ = step.timeline.numberEvent();
  epoch_ = step.timeline.current();  // The inputs may not have been made yet.
  device = step.gpu.ordinal;
  handle_ = step.ownHandles[number];
  lastError = cudaSuccess;
  if (shortage) shortage = nullptr;
  mayFail = awaitsData = hasQueried = usesThread = usesState = hasRegisteredMemory = false;
  doomed_ = cancelled_ = hasTakenHandle_ = hasTakenStream_ = usedLegacyUnderLock_ = false;
  locks_ = onceLocks_ = 0;
  legacyEpoch_ = 0;
  outsideCallsBefore_ = outsideCalls().load(std::memory_order_relaxed);
  usesRuntimeLocals = false;
  drainedStream_ = nullptr;
  configurations.clear();
  real_.reset();
  hasUnseenCalls_ = !step.libraries.unseenCaller().empty();
}

void EventStream::enter(const void* stackTop) {
  stackTop_ = stackTop;
  isNamed_ = false;
  if (step.merges && !hasUnseenCalls_ && !isImmediate()) return;
  real_.reset();
  unmerge();
  if (hasUnseenCalls_ && !hasTakenStream_ && !step.hasTakenStream) {
    finish();
    real_->useBlockingStream();
  }
}

bool EventStream::pause(bool forReply) {
  if (!variables_) {
    leave();
    return true;
  }
  if (forReply) {
    throw Error(
        "it awaits a Pending after writing to a __device__ or __constant__ variable, which all "
        "events share. Await it first, or pass the event's data as an argument");
  }
  finish();
  if (doomed_) throw Unwinding();
  return false;
}

void EventStream::end() {
  if (!freed.empty()) step.freed.insert(step.freed.end(), freed.begin(), freed.end());
  freed.clear();
  // Most events have only recorded calls, and leave nothing to be done.
  if (!isImmediate() && !cancelled_ && !sharesThread() && lastError == cudaSuccess) return;
  const auto unlock = onExit([this] { variables_ = {}; });
  leave();
  if (hasUnseenCalls_ && !hasTakenStream_ && step.merges) {
    note(step.libraries.unseenCaller(),
         "Convoy cannot see that library's calls; keep the modules that do not need it in another "
         "plugin");
  }
  // Code checks for these and recovers, often without clearing the last error.
  if (lastError == cudaErrorMemoryAllocation || lastError == cudaErrorPeerAccessAlreadyEnabled ||
      lastError == cudaErrorHostMemoryAlreadyRegistered)
    return;
  check(std::exchange(lastError, cudaSuccess),
        "a CUDA call or launch on gpu.stream() or gpu.mergedStream()");
}

/// The next event on this thread must not find the calls of this one unfinished, if it can get at
/// the same memory: through the thread, through a variable, or through the `SlotState` that all
/// events with unseen calls share.
void EventStream::leave() {
  const bool isShared = sharesThread();
  if (isImmediate()) {
    if (const cudaError_t unseen = cudaGetLastError(); lastError == cudaSuccess) lastError = unseen;
    if (std::exchange(device, step.gpu.ordinal) != step.gpu.ordinal) select(device);
    real_->dropCaptures();
    real_->rejoin();
  } else if (isShared) {
    note("its calls", threadReason);
  }
  if (isShared || variables_ || cancelled_ || !step.merges ||
      (hasUnseenCalls_ && (usesState || !hasTakenStream_)))
    finish();
}

cudaStream_t EventStream::handle() {
  if (!std::exchange(hasTakenHandle_, true) && hasTakenStream_)
    note("its calls", "the module also uses gpu.stream()");
  return hasUnseenCalls_ || hasTakenStream_ ? realStreamFor(handle_) : handle_;
}

void EventStream::follow(const Place& place) {
  const bool isOurs = place.timeline == &step.timeline;
  if (place.isReached() || (isOurs && place.event == serial_)) return;
  if (!isOurs) {
    place.finish();
    return;
  }
  epoch_ = std::max(epoch_, place.epoch);
  if (place.epoch < step.timeline.current() || isImmediate()) return;
  note("its calls", "its events share a stream, or wait for each other's CUDA events");
  Turn(*this)->endMerging();
  step.writers.clear();
}

void EventStream::joinOther(cudaStream_t stream) {
  if (isDefault(stream)) {
    if (stream == cudaStreamPerThread || hasUnseenCalls_) return;
    legacyEpoch_ = epoch_;
    usedLegacyUnderLock_ |= holdsLock();
    return;
  }
  if (isImmediate() && stream == real_->home()) return;
  // Recorded calls do not run on this stream, and so would not follow the real work that it has.
  if (!isImmediate() && !isMadeUp(stream) && std::exchange(drainedStream_, stream) != stream)
    check(cudaStreamSynchronize(stream), "a call on a stream of the module's");
  if (Timeline* owner = timelineOf(stream)) follow({owner, owner->latest()});
  UserStream& shared = recordOf(stream);
  const std::scoped_lock lock(shared.mutex);
  follow(shared.last);
  shared.last = here();
}

EventStream::Obstacle EventStream::whyNotSuspend(int releasedLocks) const {
  if (isImmediate()) return {"a wait", nullptr};
  if (locks_ > releasedLocks)
    return {"a wait", locks_ > onceLocks_ ? "the event holds a mutex meanwhile" : nullptr};
  if (sharesThread()) return {"its calls", threadReason};
  return {step.libraries.unwatched(), "a wait cannot suspend code that may be using that library"};
}

void EventStream::wait() {
  waitFor(epoch_);
  for (const Heap::Piece& piece : freed) Heap::release(piece, true);
  freed.clear();
}

void EventStream::waitFor(std::uint64_t epoch) {
  if (isImmediate() || !step.timeline.hasReached(epoch)) {
    const auto [call, reason] = whyNotSuspend(0);
    if (call.empty() && !cancelled_) {
      suspend();
    } else {
      if (reason != nullptr && !call.empty()) note(call, reason);
      epoch_ = std::max(epoch_, epoch);
      finish();
    }
  }
  doomed_ |= mayFail && step.batch.hasAlarm(index_);
}

/// What a cancelled event waits for may never come, since the event that had it has been unwound.
void EventStream::yield() {
  if (cancelled_ && std::chrono::steady_clock::now() - cancelledAt_ > std::chrono::seconds(1))
    abandon();
  suspend();
}

void EventStream::abandon() {
  step.scope->afterThrow();
  step.batch.abandon();
  std::abort();  // GCC does not take a virtual function at its word.
}

void EventStream::suspend() {
  const std::uint64_t epoch = step.timeline.current();
  if (usesRuntimeLocals) localsBefore_.takeFromThisThread();
  const int error = usesRuntimeLocals ? localsBefore_.error() : 0;
  if (!step.batch.suspend() && !std::exchange(cancelled_, true))
    cancelledAt_ = std::chrono::steady_clock::now();
  doomed_ |= cancelled_;
  if (usesRuntimeLocals) {
    localsAfter_.takeFromThisThread();
    localsAfter_.error() = error;
    if (localsAfter_.addresses != localsBefore_.addresses)
      localsBefore_.replaceOnStack(localsAfter_, stackTop_);
  }
  step.timeline.markReached(epoch);
  if (cancelled_) step.running = &running();  // It is unwound outside any round.
  step.current = this;
  isNamed_ = false;
  doomed_ |= mayFail && step.batch.hasAlarm(index_);
}

void EventStream::finish() {
  if (isImmediate()) {
    real_->rejoin();
    epoch_ = step.timeline.current();
  }
  step.timeline.finishOnGpu(epoch_);
  doomed_ |= mayFail && step.batch.hasAlarm(index_);
}

RealStreams& EventStream::unmerge(std::string_view call, const char* reason) {
  if (reason != nullptr && !isImmediate()) note(call, reason);
  if (isImmediate()) return *real_;
  if (!std::exchange(step.hasClearedError, true)) cudaGetLastError();
  const Turn turn(*this);
  step.timeline.flush();
  return real_.emplace(step);
}

cudaStream_t EventStream::realStreamFor(cudaStream_t stream) {
  if (step.timeline.hasUnflushed()) submit();
  epoch_ = step.timeline.current();
  const bool isOwn =
      isDefault(stream) ? !hasUnseenCalls_ && device == step.gpu.ordinal : isMadeUp(stream);
  return real_->moveTo(isOwn ? real_->home() : stream);
}

cudaStream_t EventStream::takeRealStream() {
  if (!std::exchange(hasTakenStream_, true) && hasTakenHandle_)
    note("its calls", "the module also uses gpu.stream()");
  step.hasTakenStream = true;
  unmerge().useBatchStream();
  return realStreamFor(handle_);
}

void EventStream::submit() {
  real_->rejoin();
  {
    const Turn turn(*this);
    step.timeline.flush();
  }
  if (!step.merges && !real_->isCapturing()) finish();
  real_->moveTo(real_->home());
}

void EventStream::takeVariables(std::string_view call, const char* reason) {
  if (variables_) return;
  note(call, reason);
  unmerge();
  variables_ = std::unique_lock(forever<std::timed_mutex>(), std::defer_lock);
  if (!holdsLock()) {
    variables_.lock();
  } else if (!variables_.try_lock_for(std::chrono::seconds(30))) {
    // The event that has the variables may be waiting for this event's mutex.
    throw Error(
        "it holds a mutex while it waits for another event that writes to a __device__ or "
        "__constant__ variable. Take the mutex before the first such write");
  }
}

void EventStream::doom() {
  if (!std::exchange(doomed_, true)) step.batch.fail(index_);
}

// An exception would leave a mutex locked that was taken by hand, and other events need it.
cudaError_t EventStream::refuse() const {
  if (std::uncaught_exceptions() > 0) return cudaSuccess;
  if (locks_ > onceLocks_) return cudaErrorNotPermitted;
  throw Unwinding();
}

// All threads share the legacy stream. So code may leave work there that the next holder of a lock
// relies on: the filling of a table, or the last use of a block that goes back to a cache. That
// work is finished before a lock is taken, and again before it is released.

void EventStream::locking() {
  if (!step.timeline.hasReached(legacyEpoch_) && !holdsLock()) waitFor(legacyEpoch_);
}

void EventStream::locked(bool once) {
  ++locks_;
  onceLocks_ += once ? 1 : 0;
}

void EventStream::unlocking(bool once) {
  if (std::exchange(usedLegacyUnderLock_, false)) {
    if (!once) note("a call on the default stream", "the event holds a mutex meanwhile");
    finish();
  }
  locks_ = std::max(locks_ - 1, 0);
  onceLocks_ = std::min(onceLocks_ - (once && onceLocks_ > 0 ? 1 : 0), locks_);
}

bool EventStream::isOnStack(const void* memory) const {
  return !hasRegisteredMemory && std::less<>()(__builtin_frame_address(0), memory) &&
         std::less<>()(memory, stackTop_);
}

}  // namespace convoy::cuda
