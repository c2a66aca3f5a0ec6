#pragma once

#include <condition_variable>
#include <mutex>
#include <thread>

#include <convoy/detail/device.hpp>

namespace convoy::detail {

class Waiter {
 public:
  /// Called on the completion thread, so it must be quick. `error` is set if the device failed.
  virtual void guardReached(const std::exception_ptr& error) noexcept = 0;

 protected:
  ~Waiter() = default;
};

/// One thread that asks a device's guards whether they are ready, so that no worker ever waits.
/// CUDA's host callbacks would do without it, but they are several times slower and are never
/// called after a device error.
class Completion {
 public:
  /// The thread starts here, since a failure to make it could not be handled with work in flight.
  explicit Completion(bool needed) {
    if (needed) thread_ = std::thread([this] { poll(); });
  }
  Completion(const Completion&) = delete;
  Completion& operator=(const Completion&) = delete;
  /// Nothing may still be watched.
  ~Completion();

  /// The guard must have been recorded.
  void watch(Guard& guard, Waiter& waiter);

 private:
  struct Watch {
    Guard* guard;
    Waiter* waiter;
  };
  void poll();

  std::mutex mutex_;
  std::condition_variable changed_;
  std::vector<Watch> arrived_;
  bool stopping_ = false;
  std::thread thread_;
};

}  // namespace convoy::detail
