#pragma once

#include "config/pipeline.hpp"

namespace convoy::detail {

/// All that a job's results depend on, a fact a line: a job may resume another only if they agree.
/// It leaves out how the job is run, such as threads, batches and ranks.
std::string manifestOf(Pipeline& pipeline);

}  // namespace convoy::detail
