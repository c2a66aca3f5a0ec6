#pragma once

#include <convoy/table.hpp>

namespace convoy {

/// Two muons a row: energies and momenta in GeV, and charges.
CONVOY_TABLE(MuonPairs,
             (double, e1), (double, px1), (double, py1), (double, pz1), (int, q1),
             (double, e2), (double, px2), (double, py2), (double, pz2), (int, q2));

CONVOY_TABLE(Masses, (double, mass, .unit = "GeV", .title = "m_{μμ}"));

}  // namespace convoy
