#pragma once

#include <cstdint>
#include <vector>

namespace convoy::detail {

/// What one node has done, in a batch or in the whole job.
struct alignas(64) Tally {
  std::int64_t seen = 0;
  std::int64_t passed = 0;  ///< Without an error, and accepted if the node is a filter.
  std::int64_t launches = 0;
  std::int64_t bytes = 0;  ///< Between host and device.
  double hostSeconds = 0;
  double deviceSeconds = 0;
  double waitSeconds = 0;  ///< For outside work.

  Tally& operator+=(const Tally& other) {
    seen += other.seen;
    passed += other.passed;
    launches += other.launches;
    bytes += other.bytes;
    hostSeconds += other.hostSeconds;
    deviceSeconds += other.deviceSeconds;
    waitSeconds += other.waitSeconds;
    return *this;
  }
};

/// A stretch of a node's work on one batch, for the timeline.
struct Span {
  int node;
  int card;   ///< -1 for the host.
  int track;  ///< A thread, or one of the card's streams.
  double start, end;
  std::int64_t position;
  int events;
};

}  // namespace convoy::detail
