#include "devices/cpu_device.hpp"

#include <cstring>

#include "base/clock.hpp"
#include "base/workers.hpp"
#include "devices/host_launch.hpp"
#include "devices/host_limits.hpp"

namespace convoy::detail {

namespace {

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

}  // namespace convoy::detail
