#pragma once

#include "compare/verdict.hpp"
#include "config/config.hpp"
#include "core/log.hpp"
#include "run/control.hpp"

namespace convoy::detail {

/// Runs the config on its own device and then on `against`, without its sinks, and compares every
/// table that it makes and what every filter passes. Throws as `Pipeline` and `runJob` do.
Verdict compareDevices(const Config& config, const std::string& against, const Tolerance& tolerance,
                       const Log& log, const Control& control);

}  // namespace convoy::detail
