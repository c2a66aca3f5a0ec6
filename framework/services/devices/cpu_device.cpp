#include "devices/cpu_device.hpp"

#include <csetjmp>
#include <cstring>
#include <unistd.h>
#include <vector>

#include "base/clock.hpp"
#include "base/workers.hpp"
#include "batch/stream_recorder.hpp"
#include "devices/host_limits.hpp"

namespace convoy::detail {

namespace {

// NOLINTNEXTLINE(cppcoreguidelines-avoid-non-const-global-variables): `exit` has no context
thread_local std::jmp_buf* runningKernel = nullptr;

struct CpuGuard final : Guard {
  bool ready() override { return true; }
  double secondsSince(Guard& earlier) override {
    return time - static_cast<CpuGuard&>(earlier).time;
  }
  double time = 0;
};

struct CpuStream final : Stream {
  void upload(void* device, const void* pinned, std::size_t bytes) override {
    std::memcpy(device, pinned, bytes);
  }
  void download(void* pinned, const void* device, std::size_t bytes) override {
    std::memcpy(pinned, device, bytes);
  }
  void launch(const Launch& launch) override {
    spread(launch.table.teams, [&](int first, int last) { runTeamsOnHost(launch, first, last); });
  }
  void record(Guard& guard) override { static_cast<CpuGuard&>(guard).time = now(); }
  void wait(Guard& /*guard*/) override {}
  void synchronize() override {}
};

class CpuDevice final : public Device {
  const DeviceTraits& traits() const override { return traits_; }
  void* allocate(Space /*space*/, std::size_t bytes) override {
    return ::operator new(bytes, alignment, std::nothrow);
  }
  void free(Space /*space*/, void* memory) noexcept override {
    ::operator delete(memory, alignment);
  }
  void poison(void* memory, std::size_t bytes) override { std::memset(memory, poisonByte, bytes); }
  std::unique_ptr<Stream> makeStream() override { return std::make_unique<CpuStream>(); }
  std::unique_ptr<Guard> makeGuard(bool /*timed*/) override { return std::make_unique<CpuGuard>(); }

  static constexpr std::align_val_t alignment{64};
  DeviceTraits traits_{.kind = "cpu",
                       .name = "CPU",
                       .asynchronous = false,
                       .freeBytes = HostLimits::read().memoryBytes,
                       .maxSharedBytes = hostSharedBytes,
                       .kernels = ownKernels()};
};

}  // namespace

std::unique_ptr<Device> makeCpuDevice() { return std::make_unique<CpuDevice>(); }

void runTeamsOnHost(const Launch& launch, int first, int last) {
  std::vector<std::byte> shared(launch.grid.sharedBytes, std::byte{poisonByte});
  std::jmp_buf start;
  const std::unique_ptr<std::jmp_buf*, void (*)(std::jmp_buf**)> running(
      &runningKernel, [](std::jmp_buf** kernel) { *kernel = nullptr; });
  *running = &start;
  if (setjmp(start) != 0) {  // NOLINT(cert-err52-cpp, *-array-to-pointer-decay)
    throw Error("only a card can run a __device__ function, which '" + kernelName(*launch.kernel) +
                "' is or calls; mark that function CONVOY_KERNEL instead");
  }
  launch.kernel->runOnHost(launch.table, first, last, shared.data());
}

// An exception would not do, since the compiler takes it that `exit` throws none.
void leaveKernelOnHost() {
  // NOLINTNEXTLINE(cert-err52-cpp, *-array-to-pointer-decay)
  if (runningKernel != nullptr) std::longjmp(*runningKernel, 1);
}

}  // namespace convoy::detail
