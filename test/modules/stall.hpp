#pragma once

#include <chrono>
#include <thread>

#include <convoy/block.hpp>

namespace convoy::test {

CONVOY_KERNEL double clockSeconds() {
#ifdef __CUDA_ARCH__
  std::uint64_t nanoseconds = 0;  // NOLINT(misc-const-correctness): the asm writes it
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(nanoseconds));
  return 1e-9 * static_cast<double>(nanoseconds % 100'000'000'000'000);
#else
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
#endif
}

/// Holds its stream for `seconds`, or until the pinned word at the address `gate` is set.
CONVOY_KERNEL void stall(const Block& block, double seconds, std::int64_t gate) {
  if (!block.leader()) return;
  auto* open = reinterpret_cast<int*>(gate);  // NOLINT(performance-no-int-to-ptr)
  for (const double start = clockSeconds(); std::abs(clockSeconds() - start) < seconds;) {
#ifdef __CUDA_ARCH__
    if (open != nullptr && atomicLoad(*open) != 0) return;
    __nanosleep(20'000);
#else
    if (open != nullptr && std::atomic_ref(*open).load() != 0) return;
    std::this_thread::sleep_for(std::chrono::microseconds(100));
#endif
  }
}

}  // namespace convoy::test
