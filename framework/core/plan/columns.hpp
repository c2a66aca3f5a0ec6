/// Tables match by the names of their columns. That a match is possible has been checked before.
#pragma once

#include "plan/plan.hpp"

namespace convoy::detail {

/// Whether each column of `wanted` has the same type and place in `stored`, so that no copy is
/// needed.
bool canViewAs(const Schema& stored, const Schema& wanted);

/// How each column of `to` is made from a table of `from`.
std::vector<ColumnCopy> mapColumns(const Schema& from, const Schema& to);

/// Copies the rows of `from` on the calling thread. Returns the `misfit` of a column that has one.
const AlarmCause* copyOnHost(std::span<const ColumnCopy> columns, const TableRef& from,
                             const TableRef& to);

}  // namespace convoy::detail
