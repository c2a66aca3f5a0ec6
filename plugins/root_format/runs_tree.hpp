#pragma once

#include "root_format/events_reader.hpp"

namespace convoy::root_format {

/// The totals of `genWeight` that NanoAOD keeps in its tree `Runs`, with a row for each run of each
/// file that was joined. Not set if the tree has none, as that of real data has not.
std::optional<SampleTotals> addRuns(const EventsReader& runs);

}  // namespace convoy::root_format
