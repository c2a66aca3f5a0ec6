#pragma once

#include <convoy/module.hpp>

namespace convoy::hdf5 {

/// Writes the events of all inputs to one file, with the config, the compression and the order of
/// columns of the first. Throws an `Error` unless all have the same tables and columns by name,
/// or if they are shards that overlap.
void mergeFiles(const MergeRequest& request);

}  // namespace convoy::hdf5
