#pragma once

#include <convoy/error.hpp>

#ifdef __CUDACC__
namespace convoy::bench {

inline void checkCuda(cudaError_t status) {
  if (status != cudaSuccess) throw Error(cudaGetErrorString(status));
}

}  // namespace convoy::bench
#endif
