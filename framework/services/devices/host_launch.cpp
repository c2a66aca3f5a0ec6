#include "devices/host_launch.hpp"

#include <algorithm>
#include <vector>

#include "batch/stream_recorder.hpp"

namespace convoy::detail {

std::jmp_buf*& kernelExit() {
  // NOLINTNEXTLINE(cppcoreguidelines-avoid-non-const-global-variables): `exit` has no context
  thread_local std::jmp_buf* target = nullptr;
  return target;
}

Error calledDeviceFunction(const KernelInfo& kernel) {
  return Error{"only a GPU can run a __device__ function, which '" + kernelName(kernel) +
               "' is or calls; mark that function CONVOY_KERNEL instead"};
}

void runTeamsOnHost(const Launch& launch, int first, int last, HostThreads* threads) {
  std::vector<std::byte> shared(launch.grid.sharedBytes, std::byte{poisonByte});
  std::jmp_buf start;
  const std::unique_ptr<std::jmp_buf*, void (*)(std::jmp_buf**)> running(
      &kernelExit(), [](std::jmp_buf** kernel) { *kernel = nullptr; });
  *running = &start;
  // NOLINTNEXTLINE(modernize-avoid-setjmp-longjmp)
  if (setjmp(start) != 0) throw calledDeviceFunction(*launch.kernel);
  if (threads == nullptr) {
    launch.kernel->runOnHost(launch.table, first, last, shared.data(), nullptr);
    return;
  }
  // What one block has left in shared memory must not hide a barrier that the next one lacks.
  for (int team = first; team < last; ++team) {
    std::ranges::fill(shared, std::byte{poisonByte});
    launch.kernel->runOnHost(launch.table, team, team + 1, shared.data(), threads);
  }
}

// An exception would not do, since the compiler takes it that `exit` throws none.
void leaveKernelOnHost() {
  // NOLINTNEXTLINE(modernize-avoid-setjmp-longjmp)
  if (kernelExit() != nullptr) std::longjmp(*kernelExit(), 1);
}

}  // namespace convoy::detail
