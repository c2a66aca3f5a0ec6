/// Running a launch on the host, as the CPU and the simulated device do.
#pragma once

#include <csetjmp>

#include <convoy/detail/device.hpp>

namespace convoy::detail {

/// What a kernel may ask for on the host: as much as the largest GPU gives.
inline constexpr int hostSharedBytes = 227 << 10;

/// Runs some teams of a launch on the calling thread. Without `threads`, a block has one.
void runTeamsOnHost(const Launch& launch, int first, int last, HostThreads* threads = nullptr);

/// Where `leaveKernelOnHost` jumps to on the calling thread. Null while that runs no kernel.
std::jmp_buf*& kernelExit();
/// The error of a kernel that has taken that exit.
Error calledDeviceFunction(const KernelInfo& kernel);

}  // namespace convoy::detail
