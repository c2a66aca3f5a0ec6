#pragma once

#include "job/job_runner.hpp"

namespace convoy::detail {

/// Throws `ConfigError` if the job cannot be run in pieces.
void checkPiecewise(JobRunner& job);

/// Runs each missing piece of the input, and joins their outputs. With `mpi`, every rank calls this
/// and takes pieces as it gets free; rank 0 joins, and its report alone covers the whole job.
/// With an executor this process runs none itself, and the job need not be open.
/// Throws as `JobRunner::runWhole` does.
Report runInPieces(JobRunner& job);

}  // namespace convoy::detail
