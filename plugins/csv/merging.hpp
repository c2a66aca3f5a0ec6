#pragma once

#include <convoy/module.hpp>

namespace convoy::csv {

/// Joins files of `CsvWriter`. They have no room for a record of what they cover, so an overlap is
/// known by its rows.
void mergeFiles(const MergeRequest& request);

}  // namespace convoy::csv
