#pragma once

#include <convoy/report.hpp>

namespace convoy::detail {

/// Adds the report of one piece of a job to `total`. Counts and times add up; peaks are the
/// largest.
void addPiece(Report& total, const Report& piece);
/// Adds it unless the report has it already.
void addUnmerged(Report& report, const Report::Unmerged& call);

}  // namespace convoy::detail
