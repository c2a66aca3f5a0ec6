#pragma once

#include <convoy/report.hpp>

namespace convoy::detail {

/// What a job spent its time waiting for.
struct Limiter {
  std::string kind;  ///< "source", "module", "transfers" or "sink".
  std::string label;
  std::string reason;
};

Limiter findLimiter(const Report& report);

}  // namespace convoy::detail
