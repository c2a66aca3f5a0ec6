/// What only CUDA's driver can tell.
#pragma once

#include <cuda.h>
#include <vector>

#include "status.hpp"

namespace convoy::cuda {

/// The driver is reached through the runtime, so that the plugin loads on a machine that has none.
template <class Function>
Function* driverFunction(const char* name) {
  void* function = nullptr;
  check(cudaGetDriverEntryPointByVersion(name, &function, CUDA_VERSION, cudaEnableDefault), name);
  if (function == nullptr) throw Error(std::string("the CUDA driver has no ") + name);
  return reinterpret_cast<Function*>(function);
}

/// The driver and the runtime number their errors alike.
#define CONVOY_DRIVER_CALL(name, ...)                                    \
  [&] {                                                                  \
    static auto* const function = driverFunction<decltype(name)>(#name); \
    return static_cast<cudaError_t>(function(__VA_ARGS__));              \
  }()

inline std::string symbolOf(cudaKernel_t kernel) {
  const char* name = nullptr;
  check(CONVOY_DRIVER_CALL(cuKernelGetName, &name, kernel), "cuKernelGetName");
  return name;
}

inline std::size_t argumentBytes(cudaKernel_t kernel, std::size_t index) {
  std::size_t offset = 0, bytes = 0;
  check(CONVOY_DRIVER_CALL(cuKernelGetParamInfo, kernel, index, &offset, &bytes),
        "cuKernelGetParamInfo");
  return bytes;
}

/// All kernels that were compiled or linked together with this one.
inline std::vector<cudaKernel_t> kernelsBeside(cudaKernel_t kernel) {
  CUlibrary library = nullptr;
  check(CONVOY_DRIVER_CALL(cuKernelGetLibrary, &library, kernel), "cuKernelGetLibrary");
  unsigned count = 0;
  check(cudaLibraryGetKernelCount(&count, library), "cudaLibraryGetKernelCount");
  std::vector<cudaKernel_t> kernels(count);
  check(cudaLibraryEnumerateKernels(kernels.data(), count, library), "cudaLibraryEnumerateKernels");
  return kernels;
}

}  // namespace convoy::cuda
