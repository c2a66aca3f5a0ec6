#pragma once

#include "config/pipeline.hpp"

namespace convoy::detail {

/// All that a job's results depend on, a fact a line: a job may resume another only if they agree.
/// It leaves out how the job is run, such as threads and ranks, and on_error, so that a job that an
/// event has stopped can go on.
std::string manifestOf(Pipeline& pipeline);

}  // namespace convoy::detail
