#pragma once

#include <algorithm>
#include <vector>

#include "base/clock.hpp"

namespace convoy::detail {

/// Assigns each batch to the device that is likely to finish it first. Not thread-safe.
class DeviceBalancer {
 public:
  struct Assignment {
    int device = 0;
    double start = 0;
    double events = 0;  ///< Events in flight on that device, this batch included.
  };

  explicit DeviceBalancer(std::size_t devices) : devices_(devices) {}

  Assignment assign(int events) {
    // An idle device always gets one, or a slow first batch would rule it out for good.
    const auto wait = [&](const Load& load) {
      return load.events == 0 ? 0 : (load.events + events) * load.secondsEach;
    };
    const auto best = std::ranges::min_element(devices_, {}, wait);
    return {static_cast<int>(best - devices_.begin()), now(), best->events += events};
  }

  void finished(const Assignment& assignment, int events) {
    Load& load = devices_[assignment.device];
    load.events -= events;
    const double each = (now() - assignment.start) / assignment.events;
    load.secondsEach = load.secondsEach == unknown ? each : 0.8 * load.secondsEach + 0.2 * each;
  }

 private:
  static constexpr double unknown = 1e9;

  struct Load {
    double events = 0;
    double secondsEach = unknown;
  };
  std::vector<Load> devices_;
};

}  // namespace convoy::detail
