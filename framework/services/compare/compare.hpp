#pragma once

#include <convoy/job.hpp>

#include "compare/verdict.hpp"

namespace convoy::detail {

/// In place of a device: the same one, with `gpu.stream()` for `gpu.mergedStream()`.
inline constexpr const char* unmergedRun = "unmerged";

/// Runs the job on its own device and then on `against`, without its sinks, and compares every
/// table that it makes and what every filter passes. Throws as `Job::run` does.
Verdict compareDevices(Job& job, const std::string& against, const Tolerance& tolerance);

}  // namespace convoy::detail
