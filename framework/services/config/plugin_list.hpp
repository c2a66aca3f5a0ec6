/// The key `plugins`.
#pragma once

#include "config/config.hpp"
#include "loading/registry.hpp"

namespace convoy::detail {

/// Loads each plugin of the list, which is a path or a table that says how to compile one. It stops
/// at the first that has a problem.
void loadPluginList(const Value& list, Registry& registry, Problems& problems, const Log& log);

}  // namespace convoy::detail
