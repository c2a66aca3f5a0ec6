#pragma once

#include <convoy/report.hpp>

namespace convoy::detail {

/// Adds the report of one piece of a job to `total`. Counts and times add up; peaks are the
/// largest.
void addPiece(Report& total, const Report& piece);

}  // namespace convoy::detail
