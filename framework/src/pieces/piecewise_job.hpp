#pragma once

#include <convoy/detail/cluster.hpp>

#include "run/job.hpp"

namespace convoy::detail {

/// Throws `ConfigError` if the pipeline cannot be run in pieces.
void checkPiecewise(Pipeline& pipeline);

/// Runs each missing piece of the input as a job of its own, with a source that stays open, and
/// joins their outputs. With a `cluster`, every rank calls this and takes pieces as it gets free;
/// rank 0 joins, and its report alone covers the whole job. Throws as `runJob` does.
Report runInPieces(Pipeline& pipeline, const Cards& cards, const Control& control,
                   Cluster* cluster);

}  // namespace convoy::detail
