#pragma once

#include <filesystem>

namespace convoy::detail {

/// What the machine and the control groups of this process allow it, as a batch system or a
/// container sets them.
struct HostLimits {
  std::size_t memoryBytes;
  int cores;  ///< The quota of CPU time, rounded up. It is huge if there is none.

  /// `root` is where /proc and /sys are.
  static HostLimits read(const std::filesystem::path& root = "/");
};

}  // namespace convoy::detail
