#pragma once

#include <convoy/job.hpp>

namespace convoy::detail {

/// Handles SIGINT and SIGTERM from now on. The first cancels the job, while this object lives. The
/// second ends the process at once.
class StopSignals {
 public:
  explicit StopSignals(Job& job);
  StopSignals(const StopSignals&) = delete;
  StopSignals& operator=(const StopSignals&) = delete;
  ~StopSignals();

  /// The number of the first signal, or 0.
  int received() const;
};

/// Makes a closed pipe or a limit on file size an error of the write that met it, so that the
/// program can clean up and say why. `StopSignals` does this too.
void reportWriteSignalsAsErrors();

}  // namespace convoy::detail
