#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>

#include <convoy/batch.hpp>

namespace convoy::detail {

/// Threads that take work in the order in which it is offered, and are started as it comes. Work
/// that has not begun is dropped with them.
class PlainThreads final : public WorkerPool {
 public:
  explicit PlainThreads(int most) : most_(most) {}

  int threads() const override { return most_; }
  /// The number of the calling thread in its pool.
  static int& index() {
    thread_local int index = 0;
    return index;
  }

  void offer(std::function<void()> work) override {
    const std::scoped_lock lock(mutex_);
    queue_.push_back(std::move(work));
    if (std::ssize(threads_) < threads())
      threads_.emplace_back([this, own = threads_.size()](const std::stop_token& stop) {
        index() = static_cast<int>(own);
        serve(stop);
      });
    offered_.notify_one();
  }

 private:
  void serve(const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    while (offered_.wait(lock, stop, [this] { return !queue_.empty(); }) &&
           !stop.stop_requested()) {
      const std::function<void()> work = std::move(queue_.front());
      queue_.pop_front();
      lock.unlock();
      work();
      lock.lock();
    }
  }

  const int most_;
  std::mutex mutex_;
  std::condition_variable_any offered_;
  std::deque<std::function<void()>> queue_;
  std::vector<std::jthread> threads_;
};

}  // namespace convoy::detail
