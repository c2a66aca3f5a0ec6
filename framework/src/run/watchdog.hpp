#pragma once

#include "run/batch.hpp"

namespace convoy::detail {

/// Finds a worker that has been in one call of a module for too long. Workers only count their
/// calls; the clock is read here.
class Watchdog {
 public:
  explicit Watchdog(const Commons& commons)
      : commons_(commons), seen_(commons.workers.activities().size()) {}

  /// Returns a message if a call has outlasted `timeout` seconds.
  std::optional<std::string> check(double timeout);

 private:
  struct Sighting {
    std::uint64_t calls = 0;
    double since = 0;
  };

  const Commons& commons_;
  std::vector<Sighting> seen_;
};

}  // namespace convoy::detail
