#include <atomic>

#include <convoy/detail/launch.hpp>

#include "modules/stall.hpp"
#include "support/gate.hpp"

namespace convoy::test {

namespace {

using detail::Space;
using StallArguments = detail::Signature<decltype(&stall)>::Stored<double, std::int64_t>;
using StallEntry = detail::Entry<StallArguments>;

constexpr double longestHold = 10;

}  // namespace

Gate::Gate(detail::Device& device)
    : device_(device),
      word_(static_cast<int*>(device.allocate(Space::Pinned, sizeof(int)))),
      pinnedEntry_(device.allocate(Space::Pinned, sizeof(StallEntry))),
      deviceEntry_(device.allocate(Space::Device, sizeof(StallEntry))) {
  new (pinnedEntry_) StallEntry{{nullptr, 1, 0, 0}, StallArguments(longestHold, address())};
  open();
}

Gate::~Gate() {
  device_.free(Space::Device, deviceEntry_);
  device_.free(Space::Pinned, pinnedEntry_);
  device_.free(Space::Pinned, word_);
}

void Gate::guard(TestJob& job, const std::string& label) const {
  job.set("modules." + label + ".gate=" + std::to_string(address()));
  job.set("modules." + label + ".seconds=" + std::to_string(longestHold));
}

void Gate::hold(detail::Stream& stream) const {
  stream.upload(deviceEntry_, pinnedEntry_, sizeof(StallEntry));
  stream.launch(
      {&detail::kernelInfo<stall, StallArguments>(), {1, 32, 0}, {deviceEntry_, nullptr, 1, 1, 1}});
}

void Gate::open() const { std::atomic_ref(*word_).store(1); }
void Gate::close() const { std::atomic_ref(*word_).store(0); }

}  // namespace convoy::test
