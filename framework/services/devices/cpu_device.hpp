#pragma once

#include <convoy/detail/device.hpp>

namespace convoy::detail {

/// Runs a launch when it is enqueued, on the job's workers, in the host's memory.
std::unique_ptr<Device> makeCpuDevice();

}  // namespace convoy::detail
