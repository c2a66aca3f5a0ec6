#pragma once

#include <condition_variable>
#include <deque>

#include "cuda/streams/timeline.hpp"

namespace convoy::cuda {

/// The timelines of the process whose batches have not drained. This is for the calls that CUDA
/// orders with the whole device.
class RunningBatches {
 public:
  void add(Timeline& timeline);
  void remove(Timeline& timeline);

  bool isEmpty() { return list().empty(); }
  /// Blocks until the device has run all calls that events have made so far.
  void finishAll();
  /// Lets the memory be used again once every batch that is running now has drained.
  void releaseAfterAll(const Heap::Piece& piece);
  /// Releases what waits only for `finished`, which has no work left.
  void releaseDespite(const Timeline& finished);

 private:
  struct Running {
    Timeline* timeline;
    std::uint64_t ticket;
  };
  struct Freed {
    Heap::Piece piece;
    std::uint64_t ticket;  ///< The latest at the time.
  };

  void releaseFreed(std::unique_lock<std::mutex> lock, const Timeline* ignored);
  std::vector<Timeline*> list();
  [[noreturn]] void watchForStalls();

  std::mutex mutex_;
  std::condition_variable added_;
  std::vector<Running> running_;  ///< In the order of their tickets.
  std::deque<Freed> freed_;       ///< In that order too.
  std::uint64_t tickets_ = 0;
};

}  // namespace convoy::cuda
