#pragma once

#include "compare/table_check.hpp"
#include "config/config.hpp"
#include "core/log.hpp"

namespace convoy::detail {

struct Comparison {
  bool agree;
  std::string text;
};

/// Runs the config on its own device and then on `against`, without its sinks, and compares every
/// table that it makes. Throws as `Pipeline` and `runJob` do.
Comparison compareDevices(const Config& config, const std::string& against,
                          const Tolerance& tolerance, const Log& log);

}  // namespace convoy::detail
