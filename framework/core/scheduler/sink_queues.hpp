#pragma once

#include "scheduler/slot.hpp"

namespace convoy::detail {

/// A queue of batches for each sink. A sink takes its batches one at a time and in order, and
/// different sinks work at the same time. Thread-safe.
class SinkQueues {
 public:
  /// `commit` is to give a batch to the sink of that number. `retire` is called once all sinks have
  /// had a batch, in the order of the batches and never twice at once. A job with no sink has one
  /// queue all the same, which only retires.
  SinkQueues(Workers& workers, int sinks, std::function<void(Slot&, int sink)> commit,
             std::function<void(Slot&)> retire)
      : workers_(workers),
        sinks_(sinks),
        commit_(std::move(commit)),
        retire_(std::move(retire)),
        queues_(std::max(sinks, 1)) {}

  void push(Slot& slot) {
    slot.sinksLeft = static_cast<int>(queues_.size());
    const std::scoped_lock lock(mutex_);
    for (Queue& queue : queues_) queue.slots.push_back(&slot);
  }

  /// Sets a worker to each queue that has batches and none. With `help`, the caller is one of them.
  void wake(bool help) {
    std::optional<int> own;
    for (int sink = 0; sink < std::ssize(queues_); ++sink) {
      const std::scoped_lock lock(mutex_);
      if (queues_[sink].slots.empty() || std::exchange(queues_[sink].served, true)) continue;
      if (help && !own) {
        own = sink;
      } else {
        workers_.offer([this, sink] { serve(sink); });
      }
    }
    if (own) serve(*own);
  }

 private:
  struct Queue {
    std::deque<Slot*> slots;
    bool served = false;
  };

  void serve(int sink) {
    Queue& queue = queues_[sink];
    std::unique_lock lock(mutex_);
    while (!queue.slots.empty()) {
      Slot& slot = *queue.slots.front();
      queue.slots.pop_front();
      lock.unlock();
      if (sink < sinks_) commit_(slot, sink);
      if (--slot.sinksLeft == 0) retire_(slot);
      lock.lock();
    }
    queue.served = false;
  }

  Workers& workers_;
  const int sinks_;
  const std::function<void(Slot&, int)> commit_;
  const std::function<void(Slot&)> retire_;
  std::mutex mutex_;
  std::vector<Queue> queues_;
};

}  // namespace convoy::detail
