#pragma once

#include <convoy/detail/device.hpp>

namespace convoy::detail {

/// Runs a launch when it is enqueued, on the job's workers, in the host's memory.
std::unique_ptr<Device> makeCpuDevice();

/// Runs some teams of a launch on the calling thread.
void runTeamsOnHost(const Launch& launch, int first, int last);

/// What a kernel may ask for on the host: as much as the largest card gives.
inline constexpr int hostSharedBytes = 227 << 10;

}  // namespace convoy::detail
