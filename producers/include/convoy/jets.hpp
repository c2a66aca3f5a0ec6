#pragma once

#include <convoy/particles.hpp>

namespace convoy {

/// The columns of `Particles` that clustering needs, so that a source need not read the others.
CONVOY_TABLE(FourMomenta,
             (double, px, .unit = "GeV"),
             (double, py, .unit = "GeV"),
             (double, pz, .unit = "GeV"),
             (double, energy, .unit = "GeV"));

/// By falling pt. phi is in (-pi, pi], and the mass is negative for a spacelike momentum.
CONVOY_TABLE(Jets,
             (double, pt, .unit = "GeV", .title = "Jet p_{T}"),
             (double, rapidity, .title = "Jet rapidity"),
             (double, phi, .unit = "rad", .title = "Jet φ"),
             (double, mass, .unit = "GeV", .title = "Jet mass"),
             (std::int32_t, constituents, .title = "Constituents of the jet"));

/// For each particle, the row of its jet; -1 if that jet is below the cut.
CONVOY_TABLE(JetIndices, (std::int32_t, jet));

}  // namespace convoy
