#pragma once

#include <condition_variable>
#include <deque>
#include <thread>

#include "io/tables/file.hpp"

namespace convoy::io {

/// Fetches the bytes that a reader of a remote file will need, in *windows* of consecutive events.
/// A thread of its own plans them, since a format may have to read to find its extents.
class ReadAhead {
 public:
  /// As `BranchReader::addExtents`.
  using AddExtents = std::function<void(std::int64_t, std::int64_t, std::vector<Extent>&)>;

  /// It begins with the event `first`. The file has to outlive it.
  ReadAhead(const File& file, std::int64_t first, AddExtents addExtents);

  /// The event up to which all from `position` on can be read without waiting. It forgets those
  /// before. Throws `Error` if the event at `position` cannot be fetched.
  std::int64_t arrivedUpTo(std::int64_t position);
  /// What has to be kept while the events from that position up to `end` are read.
  std::vector<Fetch> fetchesUpTo(std::int64_t end) const;

 private:
  struct Window {
    std::int64_t first, end;
    Fetch fetch;
  };

  void planWindows(std::int64_t first, const std::stop_token& stop);
  Window planWindow(std::int64_t first, std::int64_t wantedBytes) const;

  const File& file_;
  const AddExtents addExtents_;
  mutable std::mutex mutex_;
  std::condition_variable_any passed_;
  std::deque<Window> windows_;
  std::jthread planner_;
};

}  // namespace convoy::io
