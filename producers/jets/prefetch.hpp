#pragma once

#include <convoy/kernel.hpp>

namespace convoy::jets {

/// Has a card start to load global memory that is about to be read. Unlike a read, it takes no
/// register.
CONVOY_KERNEL void prefetch([[maybe_unused]] const void* address) {
#ifdef __CUDA_ARCH__
  asm volatile("prefetch.global.L1 [%0];" ::"l"(address));
#endif
}

}  // namespace convoy::jets
