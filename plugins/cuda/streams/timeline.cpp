#include "cuda/streams/timeline.hpp"

#include "cuda/streams/running_batches.hpp"

namespace convoy::cuda {

namespace {

struct IdleTimelines {
  std::mutex mutex;
  std::vector<Timeline*> all;
};

}  // namespace

Timeline& Timeline::acquire() {
  auto& idle = forever<IdleTimelines>();
  const std::scoped_lock lock(idle.mutex);
  if (idle.all.empty()) return *new Timeline;
  Timeline& timeline = *idle.all.back();
  idle.all.pop_back();
  return timeline;
}

void Timeline::release() {
  heap.leavePool();
  auto& idle = forever<IdleTimelines>();
  const std::scoped_lock lock(idle.mutex);
  idle.all.push_back(this);
}

void Timeline::beginRound(detail::BatchStream& batch) {
  if (batch_ == nullptr) forever<RunningBatches>().add(*this);
  const std::scoped_lock lock(*this);
  batch_ = &batch;
  stream_ = batch.realStream().native();
  inRound_ = true;
}

void Timeline::endRound() {
  const std::scoped_lock lock(*this);
  const auto end = onExit([this] { inRound_ = false; });
  // One or two may be chance.
  if (earlyFlushes_.exchange(0) > 2) {
    batch_->noteUnmerged("its calls",
                         "another thread waits for them, or the event polls memory for them");
  }
  flush();
}

void Timeline::drained() {
  {
    const std::scoped_lock lock(*this);
    batch_ = nullptr;
    unflushed_ = 0;
    markReached(current_++);
  }
  forever<RunningBatches>().remove(*this);
}

void Timeline::flush() {
  if (!inRound_) return;
  unflushed_ = 0;
  ++current_;
  try {
    batch_->flush();
  } catch (...) {
    batch_->fail(detail::DeviceScope::wholeBatch);
    throw;
  }
}

bool Timeline::flushIfStalled() {
  if (!inRound_ || !lock_.tryLock()) return false;
  const std::scoped_lock lock(std::adopt_lock, *this);
  const std::pair seen(unflushed_.load(), current());
  if (std::exchange(lastSeen_, seen) != seen || unflushed_ == 0 || !inRound_) return false;
  ++earlyFlushes_;
  flush();
  return true;
}

void Timeline::markReached(std::uint64_t epoch) {
  for (std::uint64_t known = reached_; known < epoch;) reached_.compare_exchange_weak(known, epoch);
}

void Timeline::finish(std::uint64_t epoch) {
  if (hasReached(epoch)) return;
  if (hasUnflushed()) ++earlyFlushes_;
  const KeptDevice kept;
  finishOnGpu(epoch);
}

void Timeline::setCapturing(bool captures) {
  const std::scoped_lock lock(*this);
  capturer_ = captures ? std::this_thread::get_id() : std::thread::id();
}

void Timeline::finishOnGpu(std::uint64_t epoch) {
  std::unique_lock lock(*this);
  while (capturer_ != std::thread::id() && capturer_ != std::this_thread::get_id()) {
    lock.unlock();
    std::this_thread::yield();
    lock.lock();
  }
  if (hasReached(epoch) || batch_ == nullptr) return;
  const RelaxedCapture relaxed;
  if (epoch >= current()) flush();
  check(cudaStreamSynchronize(stream_), "cudaStreamSynchronize");
  markReached(current() - 1);
}

}  // namespace convoy::cuda
