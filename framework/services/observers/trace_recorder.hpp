#pragma once

#include "observers/device_timer.hpp"

namespace convoy::detail {

/// Keeps a timeline of the job, with a track for each thread and each stream.
class TraceRecorder final : public Observer {
 public:
  /// `timer` has to time every batch.
  TraceRecorder(const JobState& job, const DeviceTimer& timer);

  /// Writes the Trace Event Format, which Perfetto and Chrome read. Throws `Error` if it cannot.
  void write(const std::string& path) const;

 private:
  static constexpr int host = -1;
  struct Span {
    int node;
    int device;
    int track;  ///< A thread, or one of the device's streams.
    double start, seconds;
    std::int64_t position = 0;
    int events = 0;
  };
  /// A point in a device's time whose time on the host is known.
  struct Epoch {
    PooledDevice::RecordedGuard guard;
    double time = 0;
    std::map<const Stream*, int> tracks;
  };

  void began(const Activity& activity) override;
  void ended(const Activity& activity, double seconds) override;
  void batchCommitted(const Batch& batch) override;

  const JobState& job_;
  const DeviceTimer& timer_;
  std::vector<Epoch> epochs_;  ///< By device.
  double start_ = 0;
  std::vector<double> begunAt_;  ///< By worker.
  std::mutex mutex_;
  std::map<int, std::vector<Span>> uncommitted_;  ///< By slot.
  std::vector<Span> spans_;
};

}  // namespace convoy::detail
