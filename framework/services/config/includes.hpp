#pragma once

#include "config/config.hpp"

namespace convoy::detail {

/// Returns the files under the key `include` of `root`, merged in order, with `root` on top. Each
/// value keeps its own file and line. The paths are added to `files`. Throws `ConfigError`.
Value resolveIncludes(Value root, std::set<std::filesystem::path>& files);

}  // namespace convoy::detail
