#include "device/card.hpp"

#include <algorithm>

namespace convoy::detail {

Card::StreamLease Card::leaseStream(bool exclusive) {
  const std::scoped_lock lock(mutex_);
  auto best = std::ranges::min_element(streams_, {}, [](const PooledStream& pooled) {
    return std::pair(pooled.exclusive, pooled.users);
  });
  if (best == streams_.end() ||
      (best->users > 0 && (exclusive || best->exclusive || streams_.size() < sharedStreams))) {
    best = streams_.insert(streams_.end(), {device_->makeStream()});
  }
  ++best->users;
  best->exclusive = exclusive;
  return {best->stream.get(), {this}};
}

void Card::StreamReturn::operator()(Stream* stream) const noexcept {
  const std::scoped_lock lock(card->mutex_);
  PooledStream& returned = *std::ranges::find(
      card->streams_, stream, [](const PooledStream& pooled) { return pooled.stream.get(); });
  --returned.users;
  returned.exclusive = false;
}

Card::RecordedGuard Card::record(Stream& stream, bool timed) {
  std::unique_ptr<Guard> spare;
  {
    const std::scoped_lock lock(mutex_);
    if (auto& guards = guards_[timed ? 1 : 0]; !guards.empty()) {
      spare = std::move(guards.back());
      guards.pop_back();
    }
  }
  if (spare == nullptr) spare = device_->makeGuard(timed);
  RecordedGuard guard(spare.release(), {this, timed});
  stream.record(*guard);
  return guard;
}

void Card::GuardReturn::operator()(Guard* guard) const noexcept {
  const std::scoped_lock lock(card->mutex_);
  card->guards_[timed ? 1 : 0].emplace_back(guard);
}

}  // namespace convoy::detail
