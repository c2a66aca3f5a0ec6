#pragma once

#include <algorithm>

#include <convoy/services/event_set.hpp>

namespace convoy {

/// The digests of two files are far apart, and a position adds little to one.
inline bool areOfOneFile(std::uint64_t key, std::uint64_t other) {
  return std::min(key - other, other - key) < std::uint64_t{1} << 39;
}

/// The part of a key that a position hardly ever changes.
inline std::uint64_t roughlyOfFile(std::uint64_t key) { return key >> 40 << 40; }

/// Makes the keys for `SourceEvent::distinguish` from the events of one file, given in order. A key
/// is the digest of the file's contents, to which the event's position is added if an earlier event
/// has the same number. So it depends on nothing outside the file.
class EventKeys {
 public:
  void beginFile(std::uint64_t digest) {
    file_ = digest;
    events_ = 0;
    seen_.clear();
  }
  std::uint64_t next(std::int64_t run, std::int64_t number) {
    ++events_;
    return file_ + (seen_.insert(run, number) ? 0 : events_);
  }

  /// The key of an event that is known to be the only one of its number in its file.
  std::uint64_t file() const { return file_; }
  /// How many of the file's events have been given.
  std::int64_t events() const { return events_; }

 private:
  std::uint64_t file_ = 0;
  std::int64_t events_ = 0;
  EventSet seen_;
};

}  // namespace convoy
