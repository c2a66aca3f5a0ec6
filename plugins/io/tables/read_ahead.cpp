#include "io/tables/read_ahead.hpp"

#include <algorithm>

namespace convoy::io {

namespace {

/// The first windows are small, so that the job starts soon, and a short one fetches little in
/// vain.
constexpr std::int64_t firstWindowBytes = 512 << 10, mostWindowBytes = 8 << 20;
constexpr std::size_t windowsAhead = 4;

}  // namespace

ReadAhead::ReadAhead(const File& file, std::int64_t first, AddExtents addExtents)
    : file_(file),
      addExtents_(std::move(addExtents)),
      planner_([this, first](const std::stop_token& stop) { planWindows(first, stop); }) {}

void ReadAhead::planWindows(std::int64_t first, const std::stop_token& stop) {
  for (std::int64_t bytes = firstWindowBytes; first < file_.events;
       bytes = std::min(2 * bytes, mostWindowBytes)) {
    Window window = planWindow(first, bytes);
    first = window.end;
    std::unique_lock lock(mutex_);
    windows_.push_back(std::move(window));
    passed_.wait(lock, stop, [this] { return windows_.size() < windowsAhead; });
    if (stop.stop_requested()) return;
  }
}

// The chunks of the first event do not count, since an earlier window may have them already, and
// since they may be larger than any window should be.
ReadAhead::Window ReadAhead::planWindow(std::int64_t first, std::int64_t wantedBytes) const try {
  std::vector<Extent> extents;
  const auto bytesUpTo = [&](std::int64_t end) {
    extents.clear();
    addExtents_(first, end, extents);
    std::int64_t bytes = 0;
    for (const Extent& extent : extents)
      bytes += std::clamp<std::int64_t>(extent.size, 0, INT32_MAX);
    return bytes;
  };
  const std::int64_t ofFirst = bytesUpTo(first + 1);
  std::int64_t end = first + 1;
  do {
    end = std::min(first + 2 * (end - first), file_.events);
  } while (bytesUpTo(end) - ofFirst < wantedBytes && end < file_.events);
  return {first, end, file_.bytes->fetch(std::move(extents))};
} catch (...) {
  const Fetch failure = defer([error = std::current_exception()]() -> std::shared_ptr<const void> {
    std::rethrow_exception(error);
  });
  failure->finish();
  return {first, file_.events, failure};
}

std::int64_t ReadAhead::arrivedUpTo(std::int64_t position) {
  const std::scoped_lock lock(mutex_);
  // The last window stays until there is a next, with which it may share chunks.
  while (windows_.size() > 1 && windows_.front().end <= position) {
    windows_.pop_front();
    passed_.notify_one();
  }
  std::int64_t end = position;
  for (auto window = windows_.begin(); window != windows_.end() && window->fetch->isDone();
       ++window) {
    try {
      window->fetch->get();
    } catch (const std::exception&) {
      if (end > position) break;
      withErrorsAfter("cannot read " + file_.name, [] { throw; });
    }
    end = std::max(end, window->end);
  }
  return end;
}

std::vector<Fetch> ReadAhead::fetchesUpTo(std::int64_t end) const {
  const std::scoped_lock lock(mutex_);
  std::vector<Fetch> fetches;
  for (const Window& window : windows_) {
    if (window.first < end) fetches.push_back(window.fetch);
  }
  return fetches;
}

}  // namespace convoy::io
