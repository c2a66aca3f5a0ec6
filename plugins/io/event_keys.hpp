#pragma once

#include <convoy/detail/event_set.hpp>

namespace convoy {

/// Makes the keys for `SourceEvent::distinguish` from the events of files, given in order. A key
/// depends on nothing outside the event's own file but that file's place in the list, so shards
/// agree on it. It is 0 in the first file, unless an earlier event there has the same number.
class EventKeys {
 public:
  void beginFile(std::size_t file) {
    file_ = file;
    events_ = 0;
    seen_.clear();
  }
  std::uint64_t next(std::int64_t run, std::int64_t number) {
    ++events_;
    return ofFile(file_) | (seen_.insert(run, number) ? 0 : events_);
  }

  /// The key of an event that is known to be the only one of its number in its file.
  static std::uint64_t ofFile(std::size_t file) { return std::uint64_t{file} << 40; }
  std::size_t file() const { return file_; }
  /// How many of the file's events have been given.
  std::int64_t events() const { return events_; }

 private:
  std::size_t file_ = 0;
  std::int64_t events_ = 0;
  detail::EventSet seen_;
};

}  // namespace convoy
