#pragma once

#include <algorithm>

#include "batch/batch.hpp"

namespace convoy::detail {

/// How many events of the batch have that outcome at the node.
inline int countOutcome(const Batch& batch, int node, Outcome outcome) {
  int all = 0;
  // A count that fits a byte is vectorised four times as widely.
  for (std::span<const Outcome> left = batch.events.outcomes(node); !left.empty();) {
    const std::size_t size = std::min<std::size_t>(left.size(), 240);
    std::uint8_t some = 0;
    for (const Outcome each : left.first(size)) some += each == outcome ? 1 : 0;
    all += some;
    left = left.subspan(size);
  }
  return all;
}

}  // namespace convoy::detail
