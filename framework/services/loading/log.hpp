#pragma once

#include <convoy/job.hpp>

namespace convoy::detail {

using Level = Job::Level;

/// Where a job's messages go. Called from any thread.
using Log = std::function<void(Level, const std::string&)>;

}  // namespace convoy::detail
