#pragma once

#include "plan/plan.hpp"

namespace convoy::detail {

/// Narrows the tables of a batch source, which is the first of `modules`, and those that are
/// copies of others, to the columns that some module reads. The new schemas are added to `schemas`.
void leaveOutUnusedColumns(const std::vector<const Instance*>& modules,
                           std::deque<Schema>& schemas);

/// Tells the module where the columns that it has selected lie in the narrowed tables.
void locateSelections(const Instance& reader);

}  // namespace convoy::detail
