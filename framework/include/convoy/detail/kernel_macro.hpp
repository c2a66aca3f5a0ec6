#pragma once

/// Marks a kernel, or a function that kernels call.
#ifdef __CUDACC__
#define CONVOY_KERNEL __host__ __device__ inline
#else
#define CONVOY_KERNEL inline
#endif
