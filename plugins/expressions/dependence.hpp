/// What an expression depends on, for the checks that keep a config from losing events or weights.
#pragma once

#include "expressions/program.hpp"

namespace convoy::expressions {

/// For an expression that has been compiled. Throws a `Mistake` if it reads a run or a luminosity
/// block that the input lacks.
Dependence findDependence(Program& program, const Syntax& syntax, bool isCondition);

}  // namespace convoy::expressions
