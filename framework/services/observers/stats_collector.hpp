#pragma once

#include <convoy/report.hpp>

#include "observers/device_timer.hpp"

namespace convoy::detail {

/// Adds up the batches of one run into its report.
class StatsCollector final : public Observer {
 public:
  /// Without a `timer`, it counts the job's events and nothing for each node.
  StatsCollector(const JobState& job, int slots, const DeviceTimer* timer);

  /// Called once, when all work has drained.
  Report finish(double waitedForInput);

 private:
  /// A timed batch stands for those since the last that was.
  struct Sampling {
    double secondsEach = 0;
    std::int64_t untimedEvents = 0;
  };
  struct alignas(64) Times {
    double host = 0, serial = 0, wait = 0;
  };

  void ended(const Activity& activity, double seconds) override;
  void batchAbandoned(const Batch& /*batch*/) override { ++report_.reruns; }
  void eventSkipped(const Incident& incident) override;
  void batchCommitted(const Batch& batch) override;
  void addNodes(const Batch& batch);

  const JobState& job_;
  const DeviceTimer* timer_;
  const double start_;
  Report report_;
  std::vector<std::vector<Times>> times_;  ///< By slot, and then by node.
  std::vector<Sampling> sampling_;         ///< By node.
};

}  // namespace convoy::detail
