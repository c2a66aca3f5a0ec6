#pragma once

#include "interpreter.hpp"

namespace convoy::python {

/// Adds the class `Job` to the module.
void bindJob(nb::module_& module);

}  // namespace convoy::python
