/// These change no result. They make code faster on a GPU, and do nothing elsewhere.
#pragma once

#include <convoy/block.hpp>

/// Stands before a loop that is not to be unrolled, which would take too many registers.
#ifdef __CUDA_ARCH__
#define CONVOY_JETS_ROLLED _Pragma("unroll 1")
#else
#define CONVOY_JETS_ROLLED
#endif

namespace convoy::jets {

/// Starts to load global memory that is about to be read. Unlike a read, it takes no register.
CONVOY_KERNEL void prefetch([[maybe_unused]] const void* address) {
#ifdef __CUDA_ARCH__
  asm volatile("prefetch.global.L1 [%0];" ::"l"(address));
#endif
}

/// Lets the compiler drop what the block's collective functions do for several warps.
CONVOY_KERNEL void assumeOneWarp([[maybe_unused]] const Block& block) {
#ifdef __CUDA_ARCH__
  const int threads = block.threads();
  __builtin_assume(threads == Warp::lanesOnAGpu);
#endif
}

/// The compiler otherwise has to allow for a pointer into shared memory.
CONVOY_KERNEL void assumeGlobal([[maybe_unused]] const auto*... addresses) {
#ifdef __CUDA_ARCH__
  (__builtin_assume(__isGlobal(addresses)), ...);
#endif
}

}  // namespace convoy::jets
