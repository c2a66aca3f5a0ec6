#pragma once

#include "config/pipeline.hpp"

namespace convoy::detail {

/// A new job has the second of these formats. One that was begun with an earlier format has no
/// slices.
inline constexpr int formatWithoutSlices = 2, formatWithSlices = 3;
inline constexpr std::string_view manifestLead = "convoy pieces, format ";

/// All that a job's results depend on, a fact a line: a job may resume another only if they agree.
/// It leaves out how the job is run, such as threads and ranks, and on_error, so that a job that an
/// event has stopped can go on. The lines of `PlannedInputs` and of the pieces follow these.
std::string manifestOf(Pipeline& pipeline, int format);

/// The first line that differs, as it was and as it is. `earlier` may be of any format so far. An
/// earlier release knew a plugin by other means, so `comparesPlugins` has to be false for one.
std::optional<std::pair<std::string, std::string>> findDifference(std::istream& earlier,
                                                                  const std::string& present,
                                                                  bool comparesPlugins);

}  // namespace convoy::detail
