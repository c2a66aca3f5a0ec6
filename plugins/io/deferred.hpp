#pragma once

#include <atomic>
#include <exception>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <utility>

#include <convoy/batch.hpp>

namespace convoy::io {

/// Work that is done once, by a worker or else by whoever first needs its result. Nobody therefore
/// waits for work that has not begun, which would hang a job whose workers are all busy.
template <class T>
class Deferred {
 public:
  /// `work` is destroyed once it has run, and with it all that it has captured.
  explicit Deferred(std::function<T()> work) : work_(std::move(work)) {}

  /// Any thread may call this. It throws what the work has thrown, each time.
  const T& get() const {
    finish();
    if (!result_) std::rethrow_exception(error_);
    return *result_;
  }
  /// Whether `get` would return, or throw, at once.
  bool isDone() const { return done_.load(std::memory_order_acquire); }

  /// Does the work, or waits for the thread that has begun it.
  void finish() const noexcept {
    if (isDone()) return;
    const std::scoped_lock lock(mutex_);
    runUnlessDone();
  }
  /// Does the work unless another thread has begun it.
  void finishUnlessBegun() const noexcept {
    if (const std::unique_lock lock(mutex_, std::try_to_lock); lock.owns_lock()) runUnlessDone();
  }

 private:
  void runUnlessDone() const noexcept {
    if (isDone()) return;
    try {
      result_.emplace(work_());
    } catch (...) {
      error_ = std::current_exception();
    }
    work_ = nullptr;
    done_.store(true, std::memory_order_release);
  }

  mutable std::mutex mutex_;
  mutable std::function<T()> work_;
  mutable std::optional<T> result_;
  mutable std::exception_ptr error_;
  mutable std::atomic<bool> done_ = false;
};

template <class T>
using SharedWork = std::shared_ptr<const Deferred<T>>;

template <class Work>
auto defer(Work work) -> SharedWork<std::invoke_result_t<Work&>> {
  return std::make_shared<Deferred<std::invoke_result_t<Work&>>>(std::move(work));
}

/// Asks a worker to do the work ahead of need. An offer that no worker gets to in time neither
/// keeps the work alive nor does it in vain.
template <class T>
void offer(WorkerPool& workers, const SharedWork<T>& work) {
  workers.offer([offered = std::weak_ptr(work)] {
    if (const SharedWork<T> wanted = offered.lock()) wanted->finishUnlessBegun();
  });
}

}  // namespace convoy::io
