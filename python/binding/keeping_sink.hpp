#pragma once

#include <convoy/detail/module_type.hpp>

#include "interpreter.hpp"

namespace convoy::python {

/// The type of a sink that calls `deliver(events, tables)` for each batch, in input order. Each of
/// the tables comes with a view of which events have it, or with None if all do. The last call
/// is for no events, and only shows the tables' columns.
///
/// Tables on the host are copies. Those on the device stay where they lie.
detail::ModuleType keepingSinkType(nb::object deliver, bool onDevice);

}  // namespace convoy::python
