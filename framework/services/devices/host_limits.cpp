#include "devices/host_limits.hpp"

#include <algorithm>
#include <climits>
#include <cmath>
#include <fstream>
#include <unistd.h>

namespace convoy::detail {

namespace {

/// Both versions of control groups are tried. A group with no limit has "max" or -1 for a number.
void applyGroup(const std::filesystem::path& group, HostLimits& limits) {
  for (const char* name : {"memory.max", "memory.limit_in_bytes"}) {
    if (std::size_t bytes = 0; std::ifstream(group / name) >> bytes)
      limits.memoryBytes = std::min(limits.memoryBytes, bytes);
  }
  double quota = 0, period = 0;
  if (!(std::ifstream(group / "cpu.max") >> quota >> period)) {
    std::ifstream(group / "cpu.cfs_quota_us") >> quota;
    std::ifstream(group / "cpu.cfs_period_us") >> period;
  }
  if (quota > 0 && period > 0)
    limits.cores = static_cast<int>(std::min<double>(limits.cores, std::ceil(quota / period)));
}

}  // namespace

HostLimits HostLimits::read(const std::filesystem::path& root) {
  HostLimits limits{static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE),
                    INT_MAX};
  std::ifstream groups(root / "proc/self/cgroup");
  for (std::string id, controllers, path; std::getline(groups, id, ':') &&
                                          std::getline(groups, controllers, ':') &&
                                          std::getline(groups, path);) {
    // The limits of all parents hold too, and a container sees only the topmost.
    std::filesystem::path group = root / "sys/fs/cgroup" / controllers;
    applyGroup(group, limits);
    for (const std::filesystem::path& name : std::filesystem::path(path).relative_path())
      applyGroup(group /= name, limits);
  }
  return limits;
}

}  // namespace convoy::detail
