#pragma once

#include <mutex>

#include <convoy/report.hpp>

#include "loading/log.hpp"

namespace convoy::detail {

/// Stands between a job and the functions of the program that runs it. What one of those throws
/// must not unwind a worker, so it is kept, and the job is cancelled.
class Callbacks {
 public:
  Log onMessage;
  std::function<void(const Progress&)> onProgress;
  std::vector<std::string> warnings;
  std::atomic<bool> cancelled = false;

  void log(Level level, const std::string& message) {
    const std::scoped_lock lock(logging_);
    if (level == Level::Warning) warnings.push_back(message);
    if (onMessage) contain([&] { onMessage(level, message); });
  }
  void progress(const Progress& progress) {
    if (onProgress) contain([&] { onProgress(progress); });
  }

  /// Cancels the job, which is to end with this error unless it has one already.
  void failWith(const std::exception_ptr& error) {
    const std::scoped_lock lock(failing_);
    if (!error_) error_ = error;
    cancelled = true;
  }
  void throwIfFailed() {
    const std::scoped_lock lock(failing_);
    if (error_) std::rethrow_exception(error_);
  }
  /// Forgets the cancellation and the error, and returns the error.
  std::exception_ptr endRun() {
    cancelled = false;
    return std::exchange(error_, nullptr);
  }

 private:
  template <class Call>
  void contain(const Call& call) {
    try {
      call();
    } catch (...) {
      failWith(std::current_exception());
    }
  }

  std::mutex logging_, failing_;
  std::exception_ptr error_;
};

}  // namespace convoy::detail
