#pragma once

#include "run/batch.hpp"
#include "run/reader.hpp"
#include "run/report.hpp"

namespace convoy::detail {

/// Adds up the batches into the job's report. Timing work on a card takes two guards a node, so
/// only some batches are timed, and each stands for those since the last.
class Ledger {
 public:
  Ledger(const Commons& commons, const Cards& cards);

  /// Whether the batch that starts now is to be timed. Calls must not overlap each other.
  bool wantsTiming();

  // Calls of these must not overlap each other either.
  void addRead(const Reader::Result& read);
  /// Returns the host time that the batch took. Throws if the device has failed.
  double addBatch(Batch& batch);
  Report finish();

 private:
  struct Sampling {
    double secondsEach = 0;
    std::int64_t untimed = 0;  ///< Events since the last sample.
  };
  /// A point in a card's time whose time on the host is known.
  struct Epoch {
    Card::RecordedGuard guard;
    double time = 0;
    std::map<const Stream*, int> tracks;
  };

  void addIntervals(Batch& batch, int card);
  void addSpan(const Span& span);

  const Cards& cards_;
  bool accounts_, tracing_;
  Report report_;
  std::vector<Sampling> sampling_;
  std::vector<Epoch> epochs_;
  std::int64_t started_ = 0;
  double lastTimed_ = 0;
};

}  // namespace convoy::detail
