#pragma once

#include <convoy/detail/module_type.hpp>

#include "interpreter.hpp"

namespace convoy::python {

/// The type of a source whose products are Python's arrays. `feed` is a `convoy._inputs.Feed`.
detail::ModuleType arraySourceType(nb::handle feed);

}  // namespace convoy::python
