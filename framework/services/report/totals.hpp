#pragma once

#include <convoy/report.hpp>
#include <convoy/services/coverage.hpp>

namespace convoy::detail {

/// Adds the report of one piece of a job to `total`. Counts and times add up; peaks are the
/// largest.
/// It leaves out the sample, which comes from joining the coverages.
void addPiece(Report& total, const Report& piece);

/// The report of several jobs together. Each comes with a name for messages. Throws as `join` does.
Report joinReports(std::span<const std::pair<std::string, Report>> reports, Joining how);

Coverage coverageOf(const Report& report);
void setCoverage(Report& report, const Coverage& coverage);
/// Adds it unless the report has it already.
void addUnmerged(Report& report, const Report::Unmerged& call);

}  // namespace convoy::detail
