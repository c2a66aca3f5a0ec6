/// The threads of a job. All use of oneTBB is behind this header.
#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <vector>

namespace convoy::detail {

class Work {
 public:
  virtual void run() noexcept = 0;

 protected:
  ~Work() = default;
};

/// What a worker is doing, for the watchdog. Written by that worker alone.
struct alignas(64) Activity {
  static constexpr std::int64_t noEvent = INT64_MIN;

  void enter(int atNode, std::int64_t number = noEvent) {
    node.store(atNode, std::memory_order_relaxed);
    event.store(number, std::memory_order_relaxed);
    calls.store(calls.load(std::memory_order_relaxed) + 1, std::memory_order_relaxed);
  }
  void leave() { enter(-1); }

  std::atomic<int> node = -1;
  std::atomic<std::int64_t> event = noEvent;
  std::atomic<std::uint64_t> calls = 0;
};

class Workers {
 public:
  explicit Workers(int threads);
  ~Workers();

  /// Waits for the tasks that are still returning, once no more can be enqueued.
  void join();

  /// From any thread, TBB's or not. Never runs the work on the calling thread.
  void enqueue(Work& work);

  int threads() const;

  /// The calling worker's number and activity.
  static int index();
  Activity& activity() { return activities_[index()]; }
  std::span<const Activity> activities() const { return activities_; }

  /// The cores that this process may use.
  static int available();

 private:
  struct Pool;
  std::unique_ptr<Pool> pool_;
  std::vector<Activity> activities_;
};

/// Calls `body(first, last)` for parts that cover [0, count). It starts on the calling worker, and
/// brings in others once the work has proved heavy enough to pay for them.
void spread(int count, const std::function<void(int, int)>& body);

/// Seconds on a clock that also counts what other workers did for this one in `spread`.
double workClock();

}  // namespace convoy::detail
