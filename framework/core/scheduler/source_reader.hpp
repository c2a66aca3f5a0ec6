#pragma once

#include "batch/batch.hpp"

namespace convoy::detail {

/// The events of the input that a run is to take.
struct InputRange {
  std::int64_t position = 0;  ///< Where the source stands.
  std::int64_t first = 0;
  std::optional<std::int64_t> count{};  ///< Not set for all that there are.
};

/// The serial stage of the source. One thread calls it at a time.
class SourceReader {
 public:
  struct Result {
    std::int64_t position = 0;  ///< Of the first event, in the input.
    int count = 0;
    Next stop = Next::Event;  ///< Why there are no more, unless the batch is full or overdue.
    std::optional<std::string> error{};  ///< What ended the input, after these events.
    std::optional<double> share{};       ///< Of the range, that has now been claimed.
    int leastBatch = 1;
    double seconds = 0;
  };

  SourceReader(JobState& job, const InputRange& range);

  /// Claims up to `wanted` events for `batch`, or as many as come within about `patience` seconds.
  Result claim(const Batch& batch, void* stageData, int wanted, double patience) noexcept;
  /// From each claim that ended with `Later` to the next.
  double waitedSeconds() const { return waited_; }

 private:
  void claimAfterSkipping(void* stageData, int wanted, double deadline, Result& result);

  JobState& job_;
  const ModuleType& type_;
  Source& source_;
  const InputRange range_;
  std::int64_t position_;
  std::optional<double> pausedAt_;
  double waited_ = 0;
  double soughtShare_ = 0;  ///< Of the input. It took no time, and so is no progress.
};

}  // namespace convoy::detail
