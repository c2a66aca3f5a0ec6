#include "device/pooled_device.hpp"

#include <algorithm>

namespace convoy::detail {

PooledDevice::StreamLease PooledDevice::leaseStream(bool exclusive) {
  const std::scoped_lock lock(mutex_);
  auto best = std::ranges::min_element(streams_, {}, [](const PooledStream& pooled) {
    return std::pair(pooled.exclusive, pooled.users);
  });
  if (best == streams_.end() ||
      (best->users > 0 && (exclusive || best->exclusive || streams_.size() < sharedStreams))) {
    best = streams_.insert(streams_.end(), {backend_->makeStream()});
  }
  ++best->users;
  best->exclusive = exclusive;
  return {best->stream.get(), {this}};
}

void PooledDevice::StreamReturn::operator()(Stream* stream) const noexcept {
  const std::scoped_lock lock(device->mutex_);
  PooledStream& returned = *std::ranges::find(
      device->streams_, stream, [](const PooledStream& pooled) { return pooled.stream.get(); });
  --returned.users;
  returned.exclusive = false;
}

PooledDevice::RecordedGuard PooledDevice::record(Stream& stream, bool timed) {
  std::unique_ptr<Guard> spare;
  {
    const std::scoped_lock lock(mutex_);
    if (auto& guards = guards_[timed ? 1 : 0]; !guards.empty()) {
      spare = std::move(guards.back());
      guards.pop_back();
    }
  }
  if (spare == nullptr) spare = backend_->makeGuard(timed);
  RecordedGuard guard(spare.release(), {this, timed});
  stream.record(*guard);
  return guard;
}

void PooledDevice::GuardReturn::operator()(Guard* guard) const noexcept {
  const std::scoped_lock lock(device->mutex_);
  device->guards_[timed ? 1 : 0].emplace_back(guard);
}

}  // namespace convoy::detail
