#pragma once

#include <atomic>
#include <thread>

namespace convoy::cuda {

/// A lock for what one thread uses dozens of times an event, and other threads hardly ever. Its
/// release is a plain store, where that of a mutex waits until all earlier stores are done.
class SpinLock {
 public:
  bool tryLock() { return !locked_.exchange(true, std::memory_order_acquire); }
  void lock() {
    while (!tryLock()) std::this_thread::yield();
  }
  void unlock() { locked_.store(false, std::memory_order_release); }

 private:
  std::atomic<bool> locked_ = false;
};

}  // namespace convoy::cuda
