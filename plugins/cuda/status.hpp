/// Turns the CUDA runtime's status codes into exceptions.
#pragma once

#include <cuda_runtime_api.h>

#include <convoy/detail/device.hpp>

namespace convoy::cuda {

/// Whether every later call in this process will fail too.
inline bool isFatal(cudaError_t status) {
  switch (status) {
    case cudaErrorAssert:
    case cudaErrorContained:
    case cudaErrorECCUncorrectable:
    case cudaErrorExternalDevice:
    case cudaErrorHardwareStackError:
    case cudaErrorIllegalAddress:
    case cudaErrorIllegalInstruction:
    case cudaErrorInvalidAddressSpace:
    case cudaErrorInvalidPc:
    case cudaErrorLaunchFailure:
    case cudaErrorLaunchTimeout:
    case cudaErrorMisalignedAddress:
    case cudaErrorMpsClientTerminated:
    case cudaErrorNvlinkUncorrectable:
    case cudaErrorTensorMemoryLeak:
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

/// While any thread captures a graph in global mode, CUDA refuses other threads the calls that may
/// wait, and spoils that capture. This lets the calling thread make them.
class RelaxedCapture {
 public:
  RelaxedCapture() { release(cudaThreadExchangeStreamCaptureMode(&mode_)); }
  RelaxedCapture(const RelaxedCapture&) = delete;
  RelaxedCapture& operator=(const RelaxedCapture&) = delete;
  ~RelaxedCapture() { release(cudaThreadExchangeStreamCaptureMode(&mode_)); }

 private:
  cudaStreamCaptureMode mode_ = cudaStreamCaptureModeRelaxed;
};

/// Puts the calling thread's current device back as it was.
class KeptDevice {
 public:
  KeptDevice() { release(cudaGetDevice(&ordinal_)); }
  KeptDevice(const KeptDevice&) = delete;
  KeptDevice& operator=(const KeptDevice&) = delete;
  ~KeptDevice() {
    // To select a device makes a context on it, which a thread that has not used CUDA must not get.
    if (int now = 0; cudaGetDevice(&now) == cudaSuccess && now != ordinal_)
      release(cudaSetDevice(ordinal_));
  }

 private:
  int ordinal_ = 0;
};

inline void select(int ordinal) { check(cudaSetDevice(ordinal), "cudaSetDevice"); }

}  // namespace convoy::cuda
