#pragma once

#include <atomic>
#include <thread>

#include "cuda/status.hpp"
#include "cuda/streams/heap.hpp"

namespace convoy::cuda {

/// How far the calls of one module in one slot have come. They are enqueued in groups, and the
/// *epoch* of a call is the number of its group. Any thread may ask about an epoch or wait for it.
///
/// A timeline is never destroyed, and its epochs only rise. So a user's CUDA event or stream handle
/// can point to it for as long as the user likes.
class Timeline {
 public:
  /// Returns one that no step is using.
  static Timeline& acquire();
  void release();

  /// These are as in `EventStreams`. A round begins by selecting the GPU.
  void beginRound(detail::BatchStream& batch);
  void endRound();
  void drained();

  /// The lock is for the `BatchStream`, which another thread may want to flush. It is held only
  /// within Convoy's own code, and never together with the lock of another timeline.
  void lock() { lock_.lock(); }
  void unlock() { lock_.unlock(); }
  /// Needs the lock. Returns the epoch of a call that is recorded now.
  std::uint64_t noteRecording() {
    unflushed_.store(unflushed_.load(std::memory_order_relaxed) + 1, std::memory_order_relaxed);
    return current();
  }
  bool hasUnflushed() const { return unflushed_ > 0; }
  /// Needs the lock. Enqueues what is recorded, and begins a new epoch. If that throws, the batch
  /// has been failed.
  void flush();
  /// Flushes if nothing has been recorded since this was last called. Returns whether it did.
  bool flushIfStalled();

  /// No call has a later epoch than this.
  std::uint64_t latest() const { return current() - (inRound_ ? 0 : 1); }
  std::uint64_t current() const { return current_.load(std::memory_order_relaxed); }
  bool hasReached(std::uint64_t epoch) const { return epoch <= reached_; }
  void markReached(std::uint64_t epoch);
  /// Blocks the thread until the device has run that epoch.
  void finish(std::uint64_t epoch);
  /// The same, for a thread that has the timeline's GPU selected.
  void finishOnGpu(std::uint64_t epoch);

  /// While the calling thread captures a graph, other threads leave the stream alone, since to wait
  /// for it would spoil the capture.
  void setCapturing(bool captures);

  cudaStream_t stream() const { return stream_; }
  /// A number for a physics event, which no other of this timeline has had.
  std::uint64_t numberEvent() { return ++events_; }

  Heap heap;

 private:
  Timeline() = default;

  SpinLock lock_;
  std::atomic<bool> inRound_ = false;
  std::atomic<std::uint64_t> current_ = 1, reached_ = 0;
  std::atomic<std::uint64_t> unflushed_ = 0;  ///< The number of calls in the current epoch.
  std::pair<std::uint64_t, std::uint64_t>
      lastSeen_;                       ///< That number and the epoch, at the last look.
  std::atomic<int> earlyFlushes_ = 0;  ///< Those of this round that its events have not asked for.
  std::thread::id capturer_;
  std::uint64_t events_ = 0;
  detail::BatchStream* batch_ = nullptr;  ///< Null once the batch has drained.
  cudaStream_t stream_ = nullptr;
};

/// A point in the calls of one physics event.
struct Place {
  Timeline* timeline = nullptr;  ///< Null for a point that has nothing before it.
  std::uint64_t epoch = 0;
  std::uint64_t event = 0;  ///< From `numberEvent`, or 0 for all events.

  bool isReached() const { return timeline == nullptr || timeline->hasReached(epoch); }
  void finish() const {
    if (timeline != nullptr) timeline->finish(epoch);
  }
};

}  // namespace convoy::cuda
