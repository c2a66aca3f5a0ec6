#include "device/card.hpp"

#include <algorithm>

namespace convoy::detail {

Card::StreamLease Card::leaseStream() {
  const std::scoped_lock lock(mutex_);
  auto least = std::ranges::min_element(streams_, {}, &PooledStream::users);
  if (least == streams_.end() || (least->users > 0 && streams_.size() < maxStreams)) {
    least = streams_.insert(streams_.end(), {device_->makeStream()});
  }
  ++least->users;
  return {least->stream.get(), {this}};
}

void Card::StreamReturn::operator()(Stream* stream) const noexcept {
  const std::scoped_lock lock(card->mutex_);
  --std::ranges::find(card->streams_, stream, [](const PooledStream& pooled) {
      return pooled.stream.get();
    })->users;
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
