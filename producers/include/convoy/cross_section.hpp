#pragma once

#include <convoy/table.hpp>

namespace convoy {

/// What `HepMCSource` makes of an event's cross-section: one row, or none if the event gives none.
CONVOY_TABLE(CrossSection, (double, value, .unit = "pb"), (double, error, .unit = "pb"));

}  // namespace convoy
