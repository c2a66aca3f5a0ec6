#pragma once

#include <future>

#include "base/clock.hpp"
#include "base/workers.hpp"

namespace convoy::detail {

/// oneTBB starts threads when it first has work for them, and aborts the process if it cannot. This
/// throws `std::system_error` if the system does not allow that many, and otherwise has them
/// started before any other thread of the job can take their place.
inline void startWorkers(Workers& workers) {
  const int threads = workers.threads();
  {
    std::vector<std::jthread> trial;
    std::promise<void> release;  // It is destroyed first, which ends the threads.
    const std::shared_future<void> released = release.get_future();
    trial.reserve(threads);
    while (std::ssize(trial) < threads) trial.emplace_back([released] { released.wait(); });
  }
  // The program may have limited oneTBB to fewer threads, so the wait for the others is short.
  const double deadline = now() + 0.05;
  std::atomic<int> arrived = 0;
  for (int task = 0; task < threads; ++task) {
    workers.offer([&] {
      for (++arrived; arrived < threads && now() < deadline;) std::this_thread::yield();
    });
  }
  workers.join();
}

}  // namespace convoy::detail
