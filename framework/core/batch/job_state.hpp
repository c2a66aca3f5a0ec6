#pragma once

#include "base/workers.hpp"
#include "batch/observer.hpp"
#include "batch/stream_recorder.hpp"
#include "plan/plan.hpp"

namespace convoy::detail {

struct RunSettings {
  bool debug = false;  ///< Each launch is enqueued at once, and waited for.
  bool mergesPlainCalls = true;
  /// Each event's number is read whether or not a module asks, since an observer may need it.
  bool readsHeaders = false;
};

class Step;

/// Keeps the products that outlive a batch, which are the conditions, and runs their nodes.
class LastingProducts {
 public:
  /// It is called for the nodes of one slot in their order, and for one slot at a time.
  virtual std::unique_ptr<Step> makeStep(Batch& batch, int node) = 0;
  /// Gives back what memory it can. No batch is running.
  virtual void freeMemory() = 0;

 protected:
  ~LastingProducts() = default;
};

/// Watches the tables that one node makes for one batch, each of which has `rows` to spare.
class PaddingCheck {
 public:
  static constexpr int rows = 16;

  virtual ~PaddingCheck() = default;
  virtual void paint(const OutputSpec& output, int event, const TableRef& table) = 0;
  /// Waits for the device, and fails the event of each table whose spare rows have been written.
  virtual void check() = 0;
};

/// What all the batches of a job share. It lasts from one piece of the input to the next.
struct JobState {
  JobState(const Plan& plan, RunSettings settings, PooledDevices devices, Workers& workers)
      : plan(plan),
        settings(settings),
        devices(std::move(devices)),
        workers(workers),
        productForecasts(plan.products.size()),
        streamForecasts(plan.streams) {}

  const Plan& plan;
  const RunSettings settings;
  const PooledDevices devices;
  Workers& workers;
  Observers observers;
  LastingProducts* conditions = nullptr;
  std::function<std::unique_ptr<PaddingCheck>(Batch&, int node)> makePaddingCheck;  ///< Optional.
  /// The job has failed, so batches need only drain.
  std::atomic<bool> aborted = false;
  std::atomic<bool> drewRandom = false;

  // How much memory earlier batches have needed.
  std::vector<Arena::Forecast> productForecasts;
  std::vector<StreamRecorder::Forecasts> streamForecasts;
  Arena::Forecast alarmForecast;
};

}  // namespace convoy::detail
