#pragma once

#include <convoy/detail/device.hpp>

namespace convoy::detail {

struct Simulation {
  std::uint64_t seed = 1;
  double maxDelay = 50e-6;    ///< Before each copy and launch, drawn uniformly.
  double stallChance = 0.02;  ///< That the delay is `stall` instead.
  double stall = 2e-3;
  double launchSeconds = 0;   ///< Added to each launch: a slower GPU.
  double secondsPerByte = 0;  ///< Added to each copy: a slower bus.
  std::size_t memoryBytes = std::size_t{4} << 30;
  /// The launch, counted from 0, that faults when its turn comes and takes the device with it.
  std::int64_t faultAtLaunch = -1;
};

/// A GPU's behaviour without a GPU. Each stream is a queue on its own thread, with seeded delays;
/// memory is apart from the host's and is poisoned; and a guard or an address that belongs to
/// another device, or to the wrong space, is an error.
std::unique_ptr<Device> makeSimulatedDevice(const Simulation& simulation = {});

}  // namespace convoy::detail
