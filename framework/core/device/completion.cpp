#include "device/completion.hpp"

#include <algorithm>

#include "base/clock.hpp"

namespace convoy::detail {

namespace {

// Going to sleep and waking costs tens of microseconds, which is all that a small batch takes.
constexpr double spinSeconds = 300e-6;
constexpr double longestSleep = 1e-3;
// Queries take the driver's lock, which launches need too.
constexpr double pauseBetweenSweeps = 2e-6;

}  // namespace

Completion::~Completion() {
  {
    const std::scoped_lock lock(mutex_);
    stopping_ = true;
  }
  changed_.notify_one();
  if (thread_.joinable()) thread_.join();
}

void Completion::watch(Guard& guard, Waiter& waiter) {
  const std::scoped_lock lock(mutex_);
  arrived_.push_back({&guard, &waiter});
  changed_.notify_one();
}

void Completion::poll() {
  std::vector<Watch> watched;
  double lastChange = now();
  const auto finished = [](const Watch& watch) {
    std::exception_ptr error;
    try {
      if (!watch.guard->ready()) return false;
    } catch (...) {
      error = std::current_exception();
    }
    watch.waiter->guardReached(error);
    return true;
  };
  const auto news = [this] { return stopping_ || !arrived_.empty(); };
  for (;;) {
    {
      std::unique_lock lock(mutex_);
      if (const double quiet = now() - lastChange; quiet > spinSeconds) {
        if (watched.empty()) changed_.wait(lock, news);
        // Sleeping for a share of the wait so far bounds the delay that it adds.
        changed_.wait_for(lock, std::chrono::duration<double>(std::min(quiet / 16, longestSleep)),
                          news);
      }
      if (stopping_) return;
      if (!arrived_.empty()) lastChange = now();
      watched.insert(watched.end(), arrived_.begin(), arrived_.end());
      arrived_.clear();
    }
    if (std::erase_if(watched, finished) > 0) lastChange = now();
    const double resume = now() + pauseBetweenSweeps * static_cast<double>(watched.size() + 1);
    while (now() < resume) std::this_thread::yield();
  }
}

}  // namespace convoy::detail
