/// Turns the CUDA runtime's status codes into exceptions.
#pragma once

#include <cuda_runtime.h>

#include <convoy/detail/device.hpp>

namespace convoy::cuda {

/// Whether every later call in this process will fail too.
inline bool isFatal(cudaError_t status) {
  switch (status) {
    case cudaErrorAssert:
    case cudaErrorECCUncorrectable:
    case cudaErrorHardwareStackError:
    case cudaErrorIllegalAddress:
    case cudaErrorIllegalInstruction:
    case cudaErrorInvalidAddressSpace:
    case cudaErrorInvalidPc:
    case cudaErrorLaunchFailure:
    case cudaErrorLaunchTimeout:
    case cudaErrorMisalignedAddress:
    case cudaErrorUnknown: return true;
    default: return false;
  }
}

inline void check(cudaError_t status, const char* call) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // Or a producer's next check would report this again.
  const std::string cause =
      std::string(cudaGetErrorString(status)) + " (" + cudaGetErrorName(status) + ")";
  if (isFatal(status)) throw detail::DeviceFault(cause);
  throw Error(std::string(call) + " failed: " + cause);
}

/// For clean-up, which fails only after a fault that has been reported.
inline void release(cudaError_t status) noexcept {
  if (status != cudaSuccess) cudaGetLastError();
}

inline void select(int ordinal) { check(cudaSetDevice(ordinal), "cudaSetDevice"); }

}  // namespace convoy::cuda
