#pragma once

#include <convoy/services/coverage.hpp>

#include "io/event_keys.hpp"

namespace convoy::io {

using Origins = std::vector<Coverage::Origin>;

/// Adds events at the end of a file's list of origins.
inline void append(Origins& origins, const Coverage::Origin& next) {
  if (origins.empty() || !areOfOneFile(origins.back().key, next.key)) {
    origins.push_back(next);
  } else {
    origins.back() = {std::min(origins.back().key, next.key), origins.back().events + next.events};
  }
}

/// Gives the key of each event's original file, for positions that never fall.
class OriginCursor {
 public:
  explicit OriginCursor(Origins origins) : origins_(std::move(origins)) {}

  bool hasSeveral() const { return origins_.size() > 1; }
  std::uint64_t keyAt(std::int64_t position) {
    while (position >= first_ + origins_[index_].events) first_ += origins_[index_++].events;
    return origins_[index_].key;
  }
  /// Where the events of that file begin.
  std::int64_t first() const { return first_; }

 private:
  Origins origins_;
  std::size_t index_ = 0;
  std::int64_t first_ = 0;  ///< The position at which that origin begins.
};

}  // namespace convoy::io
