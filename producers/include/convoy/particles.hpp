#pragma once

#include <convoy/table.hpp>

namespace convoy {

/// The four-momenta that generator sources give and that jet clustering takes.
CONVOY_TABLE(Particles,
             (double, px, .unit = "GeV"),
             (double, py, .unit = "GeV"),
             (double, pz, .unit = "GeV"),
             (double, energy, .unit = "GeV", .title = "Energy"),
             (std::int32_t, pdg_id, .title = "PDG code", .optional = true));

}  // namespace convoy
