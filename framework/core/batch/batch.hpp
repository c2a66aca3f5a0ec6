#pragma once

#include "batch/event_states.hpp"
#include "batch/job_state.hpp"
#include "batch/stored_product.hpp"

namespace convoy::detail {

/// The data of the events that one slot is running. It is opened and closed for each batch.
class Batch {
 public:
  /// Which events a batch has, and where they run.
  struct Extent {
    int device = 0;             ///< Its index among the job's devices.
    std::int64_t position = 0;  ///< Of the first event, in the input.
    int size = 0;
    /// True if the batch is a single event that is running again with the whole budget. Its arenas
    /// then allocate only what is asked for.
    bool hasAllMemory = false;
  };
  /// What a node on the device leaves for those that follow it.
  struct DeviceWork {
    PooledDevice::RecordedGuard guard;
    MaskWord* mask = nullptr;  ///< Null if no event can have been masked so far.
    Traffic traffic;
  };

  Batch(JobState& job, int slot);
  Batch(const Batch&) = delete;
  Batch& operator=(const Batch&) = delete;
  ~Batch() { close(); }

  void open(const Extent& extent);
  /// Destroys the products. All streams must have drained. Returns the bytes that were used.
  std::size_t close() noexcept;

  const Extent& extent() const { return extent_; }
  PooledDevice& device() const { return *job.devices[extent_.device]; }
  int slot() const { return slot_; }
  StreamRecorder& streamOf(int node) { return streams[job.plan.nodes[node].stream]; }
  DeviceWork& workOf(int node) { return work_[node]; }
  const DeviceWork& workOf(int node) const { return work_[node]; }

  /// Gives up a product's memory before the batch ends, to `heir` or else to the pool.
  void release(int product, SpareBlocks* heir) {
    releasedBytes_ += products[product].arena.close(heir);
  }

  /// Calls `take`, which allocates for a module. If that fails, the batch is marked as out of
  /// memory before the exception leaves, so a module that catches it cannot hide it. Only a single
  /// event that has all memory may make do without.
  template <class Take>
  decltype(auto) allocateFor(int node, int event, const Take& take) {
    try {
      return take();
    } catch (const OutOfMemory&) {
      if (!extent_.hasAllMemory) failures.recordException(node, event, false);
      throw;
    }
  }
  /// Whether there is no point in running more of the batch.
  bool halted() const {
    return failures.hasBatchError() || job.aborted.load(std::memory_order_relaxed);
  }
  void failEvent(int node, int event, const std::string& cause) {
    events.outcomes(node)[event] = Outcome::Failed;
    failures.record({Failure::Kind::Event, node, event, cause});
  }
  Incident incidentOf(const Failure& failure);

  JobState& job;
  EventStates events;
  FailureLog failures;
  std::deque<StreamRecorder> streams;
  std::vector<StoredProduct> products;

 private:
  const int slot_;
  Extent extent_;
  std::vector<DeviceWork> work_;  ///< By node.
  std::atomic<std::size_t> releasedBytes_ = 0;
  Arena alarms_;
};

}  // namespace convoy::detail
