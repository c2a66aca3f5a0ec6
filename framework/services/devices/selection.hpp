#pragma once

#include "config/pipeline.hpp"
#include "device/pooled_device.hpp"

namespace convoy::detail {

/// Opens the devices that the job asks for, and tells the user which and why. Throws `ConfigError`
/// if they are not there, or a module cannot run on them. An MPI rank opens only the GPU that
/// falls to its `localRank`.
PooledDevices openDevices(const Pipeline& pipeline, std::optional<int> localRank = {});

/// Opens the GPUs that are listed, or else all that can be opened, with a warning for each other
/// one. A rank gets one of them. Throws `Error` if a listed GPU cannot be opened, or none can.
PooledDevices openUsableGpus(const DeviceType& type, std::vector<int> ordinals,
                             std::optional<int> localRank,
                             const std::function<void(const std::string&)>& warn);
/// Throws `Error` with the reason if there is none.
PooledDevices openFirstCudaGpu(const Registry& registry);

/// Throws `ConfigError` if a module cannot run on that kind of device.
void checkModulesSuit(const Pipeline& pipeline, const std::string& kind);

}  // namespace convoy::detail
