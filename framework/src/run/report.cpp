#include "run/report.hpp"

#include <algorithm>

namespace convoy::detail {

void Report::add(const Report& other) {
  read += other.read;
  skipped.insert(skipped.end(), other.skipped.begin(), other.skipped.end());
  seconds += other.seconds;
  readSeconds += other.readSeconds;
  batches += other.batches;
  device = other.device;
  threads = std::max(threads, other.threads);
  batchSize = std::max(batchSize, other.batchSize);
  peakDeviceBytes = std::max(peakDeviceBytes, other.peakDeviceBytes);
  peakPinnedBytes = std::max(peakPinnedBytes, other.peakPinnedBytes);
  peakHostBytes = std::max(peakHostBytes, other.peakHostBytes);
  peakResidentBytes = std::max(peakResidentBytes, other.peakResidentBytes);
  cards.resize(std::max(cards.size(), other.cards.size()));
  for (std::size_t index = 0; index < other.cards.size(); ++index) {
    cards[index] = {other.cards[index].name, cards[index].events + other.cards[index].events};
  }
  for (const Row& row : other.rows) {
    if (const auto known = std::ranges::find(rows, row.label, &Row::label); known != rows.end()) {
      known->tally += row.tally;
    } else {
      rows.push_back(row);
    }
  }
}

}  // namespace convoy::detail
