#include "devices/selection.hpp"

#include <algorithm>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <numeric>

#include "devices/cpu_device.hpp"
#include "devices/simulated_device.hpp"

namespace convoy::detail {

namespace {

using enum JobOptions::DeviceChoice;

bool usesDevice(const ConfiguredModule* instance) {
  return instance->needed && instance->type->side == Side::Device;
}

const DeviceType& cudaType(const Registry& registry) {
  if (const DeviceType* cuda = registry.device("cuda")) return *cuda;
  throw Error(registry.unavailable().empty()
                  ? "Convoy was built without CUDA"
                  : "the CUDA plugin is not loaded" + registry.unavailable());
}

PooledDevices openChoice(const Pipeline& pipeline, std::optional<int> localRank,
                         std::string& reason) {
  const JobOptions& options = pipeline.options();
  if (*options.device == Simulated) {
    PooledDevices devices;
    for (std::size_t i = 0; i < std::max<std::size_t>(options.devices->size(), 1); ++i) {
      devices.push_back(
          std::make_shared<PooledDevice>(makeSimulatedDevice({.seed = *options.seed + i})));
    }
    return devices;
  }
  if (*options.device == Auto && std::ranges::none_of(pipeline.modules(), usesDevice)) {
    reason = "no module has kernels";
  } else if (*options.device != Cpu) {
    const auto warn = [&](const std::string& message) { pipeline.log(Level::Warning, message); };
    bool found = false;
    try {
      const DeviceType& cuda = cudaType(pipeline.registry());
      found = cuda.count() > 0;
      PooledDevices devices = openUsableGpus(cuda, *options.devices, localRank, warn);
      checkModulesSuit(pipeline, "cuda");
      reason = "a GPU was found";
      return devices;
    } catch (const Error& error) {
      if (*options.device == Cuda)
        throw ConfigError(fmt::format("cannot use the cuda device: {}", error.what()));
      if (found)
        warn(fmt::format("the job runs on the CPU, although there is a GPU: {}", error.what()));
      reason = found ? "no GPU can be used" : error.what();
    }
  }
  return {std::make_shared<PooledDevice>(makeCpuDevice())};
}

}  // namespace

PooledDevices openUsableGpus(const DeviceType& type, std::vector<int> ordinals,
                             std::optional<int> localRank,
                             const std::function<void(const std::string&)>& warn) {
  const bool listed = !ordinals.empty();
  if (!listed) {
    ordinals.resize(type.count());
    std::iota(ordinals.begin(), ordinals.end(), 0);
  }
  if (localRank)
    std::ranges::rotate(ordinals, ordinals.begin() + *localRank % std::ssize(ordinals));
  PooledDevices devices;
  std::vector<std::string> refusals;
  for (const int ordinal : ordinals) {
    try {
      devices.push_back(std::make_shared<PooledDevice>(type.open(ordinal)));
      if (localRank) break;
    } catch (const Error& error) {
      if (listed) throw;
      refusals.push_back(fmt::format("GPU {}: {}", ordinal, error.what()));
    }
  }
  if (devices.empty()) throw Error(fmt::format("{}", fmt::join(refusals, "; ")));
  for (const std::string& refusal : refusals) warn("the job leaves out " + refusal);
  return devices;
}

PooledDevices openFirstCudaGpu(const Registry& registry) {
  return {std::make_shared<PooledDevice>(cudaType(registry).open(0))};
}

PooledDevices openDevices(const Pipeline& pipeline, std::optional<int> localRank) {
  std::string reason;
  PooledDevices devices = openChoice(pipeline, localRank, reason);
  checkModulesSuit(pipeline, devices[0]->traits().kind);
  std::vector<std::string> names;
  for (const auto& device : devices) names.push_back(device->traits().name);
  pipeline.log(Level::Info,
               fmt::format("running on {}{}", fmt::join(names, " and "),
                           *pipeline.options().device == Auto ? " (auto: " + reason + ")" : ""));
  return devices;
}

void checkModulesSuit(const Pipeline& pipeline, const std::string& kind) {
  Problems problems;
  for (const ConfiguredModule* instance : pipeline.modules()) {
    if (!usesDevice(instance)) continue;
    if (kind != "cuda" && instance->type->needsCuda) {
      problems.add(
          instance->section->where,
          fmt::format("{} needs CUDA, and cannot run on the {} device", instance->title(), kind));
    } else if (kind == "cuda" && !instance->type->hasCudaCode && !instance->type->needsCuda) {
      problems.add(instance->section->where,
                   fmt::format("{} was not compiled by nvcc; give its file the ending .cu",
                               instance->title()));
    }
  }
  problems.throwIfAny();
}

}  // namespace convoy::detail
