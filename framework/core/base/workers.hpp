/// The threads of a job. All use of oneTBB is behind this header.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <vector>

#include <convoy/batch.hpp>

#include "base/clock.hpp"

namespace convoy::detail {

class Workers final : public WorkerPool {
 public:
  static constexpr int mostThreads = 1024;

  explicit Workers(int threads);
  ~Workers();

  /// Any thread may call this. It never runs the work on the calling thread.
  void offer(std::function<void()> work) noexcept override;
  /// Waits for the work that has been offered, which must be about to end.
  void join();
  int threads() const override;

  /// The calling worker's number and heartbeat.
  static int index();
  Heartbeat& heartbeat() { return heartbeats_[index()]; }
  std::span<const Heartbeat> heartbeats() const { return heartbeats_; }

  /// The cores that this process may use.
  static int available();

 private:
  struct Pool;
  std::unique_ptr<Pool> pool_;
  std::vector<Heartbeat> heartbeats_;
};

/// Calls `body(first, last)` for parts that cover [0, count). It starts on the calling worker, and
/// brings in others once the work has proved heavy enough to pay for them, calling `sharing` first.
void spread(int count, const std::function<void(int, int)>& body,
            const std::function<void()>& sharing = {});

/// Calls `work`. If that waits for tasks of its own, its thread takes up no other task meanwhile.
void isolate(const std::function<void()>& work);

/// Seconds on a clock that also counts what other workers did for this one in `spread`.
double workClock();
void leaveOutOfWorkClock(double seconds);

}  // namespace convoy::detail
