/// The threads of a job. All use of oneTBB is behind this header.
#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include <convoy/detail/sweep.hpp>

namespace convoy::detail {

class Work {
 public:
  virtual void run() noexcept = 0;

 protected:
  ~Work() = default;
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
/// brings in others once the work has proved heavy enough to pay for them, calling `sharing` first.
void spread(int count, const std::function<void(int, int)>& body,
            const std::function<void()>& sharing = {});

/// Seconds on a clock that also counts what other workers did for this one in `spread`.
double workClock();

}  // namespace convoy::detail
