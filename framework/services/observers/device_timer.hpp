#pragma once

#include "batch/batch.hpp"
#include "observers/batch_sampler.hpp"

namespace convoy::detail {

/// Times the work of each node on the device. That takes two guards a node, so unless every batch
/// is asked for, only the first few are timed, and then one now and then.
class DeviceTimer final : public Observer {
 public:
  struct Interval {
    int node;
    const Stream* stream;
    double start;  ///< Seconds since the `epoch`, if there is one.
    double seconds;
  };

  DeviceTimer(int slots, bool everyBatch) : everyBatch_(everyBatch), slots_(slots) {}

  /// Of a batch that has drained. There are none unless it was timed.
  std::vector<Interval> intervalsOf(const Batch& batch, Guard* epoch = nullptr) const;
  bool timed(const Batch& batch) const { return slots_[batch.slot()].timed; }

 private:
  struct Marks {
    const Stream* stream = nullptr;
    std::vector<PooledDevice::RecordedGuard> guards;  ///< A start and an end for each round.
  };
  struct OfSlot {
    bool timed = false;
    std::vector<Marks> nodes;
  };

  void batchBegan(const Batch& batch) override;
  void streamReached(const Batch& batch, int node, Stream& stream) override;
  bool isDue(int events);

  const bool everyBatch_;
  std::vector<OfSlot> slots_;
  std::mutex mutex_;
  BatchSampler sampler_;
};

}  // namespace convoy::detail
