#pragma once

#include <atomic>
#include <functional>

#include "run/report.hpp"

namespace convoy::detail {

/// How the program that runs a job follows and steers it. All of it is optional.
struct Control {
  /// Once this is not 0, the job reads no more and ends with what it has.
  const std::atomic<int>* signal = nullptr;
  /// Called now and then, on the thread that runs the job.
  std::function<void(const Progress&)> progress{};
  /// Called with a message when a module outlasts the timeout, once the outputs are removed. A
  /// thread cannot be stopped, so this must end the process.
  std::function<void(const std::string&)> stuck{};
  /// The events that the source has given to earlier jobs.
  std::int64_t sourcePosition = 0;
  /// The command line that ran the job, for a message to add flags to.
  std::string command = "convoy run CONFIG --replay";
  /// False only to measure what the accounts cost: no module is timed, tallied or named to a
  /// profiler.
  bool accounts = true;
};

}  // namespace convoy::detail
