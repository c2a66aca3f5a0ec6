#pragma once

#include <convoy/detail/module_type.hpp>

#include "interpreter.hpp"

namespace convoy::python {

/// The module type of a `convoy.Producer`.
detail::ModuleType functionProducerType(nb::handle producer);

}  // namespace convoy::python
