#pragma once

#include "run/batch.hpp"

namespace convoy::detail {

/// The serial stage of the source, with `skip_events` and `max_events` applied. Not thread-safe.
class Reader {
 public:
  struct Result {
    std::int64_t position = 0;  ///< Of the first event, in the input.
    int count = 0;
    Next stop = Next::Event;  ///< Why there are no more, unless the batch is full or overdue.
    std::optional<std::string> error{};  ///< What ended the input, after these events.
    std::optional<double> progress{};
    int thread = 0;
    double start = 0, seconds = 0;
    double waited = 0;  ///< Before `start`, for input that had not arrived.
  };

  Reader(Commons& commons, std::int64_t position);

  /// Reads up to `limit` records, or as many as come within about `patience` seconds.
  Result read(Records& records, int limit, double patience) noexcept;

 private:
  void fill(Records& records, int limit, double deadline, Result& result);

  Commons& commons_;
  Source& source_;
  std::int64_t position_;
  std::int64_t first_;
  std::int64_t wanted_;
  double idleSince_ = 0;
  double soughtShare_ = 0;  ///< Of the input. It took no time, and so is no progress.
};

}  // namespace convoy::detail
