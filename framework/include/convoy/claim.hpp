#pragma once

#include <convoy/detail/event_loop.hpp>

namespace convoy {

/// Counts the events that a `BatchSource` takes from its input for one batch.
class Claim {
 public:
  /// How many more events the batch can take. This becomes 0 early if the source is slow, so that
  /// the events that it has do not wait for the rest.
  int room() {
    // Reading the clock costs more than a fast source does for an event, and a slow source shows
    // itself in its first few.
    constexpr int clockEvery = 32;
    if (size_ > 0) ++asked_;
    if (size_ > 0 && (asked_ < clockEvery || asked_ % clockEvery == 0) && overdue()) return 0;
    heartbeat_->moveTo(position_ + size_, true);
    return wanted_ - size_;
  }
  /// Adds events, no more than there is room for.
  void add(int events) { size_ += events; }
  int size() const { return size_; }

 private:
  friend struct detail::Access;
  Claim(std::int64_t position, int wanted, double deadline, detail::Heartbeat& heartbeat)
      : position_(position), wanted_(wanted), deadline_(deadline), heartbeat_(&heartbeat) {}
  bool overdue() const;

  std::int64_t position_;
  int wanted_;
  double deadline_;
  detail::Heartbeat* heartbeat_;
  int size_ = 0;
  int asked_ = 0;
};

}  // namespace convoy
