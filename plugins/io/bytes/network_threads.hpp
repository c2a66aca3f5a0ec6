#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>

#include <convoy/batch.hpp>

namespace convoy::io {

/// Threads that wait for a server, so that the job's workers need not. They take work in the order
/// in which it is offered, and are started as it comes. Work that has not begun is dropped with
/// them.
class NetworkThreads final : public WorkerPool {
 public:
  NetworkThreads() = default;
  NetworkThreads(const NetworkThreads&) = delete;
  NetworkThreads& operator=(const NetworkThreads&) = delete;
  ~NetworkThreads() = default;

  /// As many connections as browsers open to one server.
  int threads() const override { return 6; }

  void offer(std::function<void()> work) override {
    const std::scoped_lock lock(mutex_);
    queue_.push_back(std::move(work));
    if (std::ssize(threads_) < threads())
      threads_.emplace_back([this](const std::stop_token& stop) { serve(stop); });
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

  std::mutex mutex_;
  std::condition_variable_any offered_;
  std::deque<std::function<void()>> queue_;
  std::vector<std::jthread> threads_;
};

}  // namespace convoy::io
