#pragma once

#include <string>
#include <vector>

namespace convoy::hdf5 {

/// Writes the events of all inputs to one file, with the config, the compression and the order of
/// columns of the first. Throws an `Error` unless all have the same tables and columns by name.
void mergeFiles(const std::vector<std::string>& inputs, const std::string& output);

}  // namespace convoy::hdf5
