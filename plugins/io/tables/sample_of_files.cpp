#include "io/tables/sample_of_files.hpp"

#include <cmath>

namespace convoy::io {

namespace {

/// The margin is for weights that were added in another order.
bool haveSameSums(const SampleTotals& one, const SampleTotals& other) {
  constexpr double margin = 1e-9;
  const double largestSum = std::sqrt(one.sumW2 * static_cast<double>(one.events));
  return !std::isgreater(std::abs(one.sumW - other.sumW), margin * largestSum) &&
         !std::isgreater(std::abs(one.sumW2 - other.sumW2), margin * one.sumW2);
}

}  // namespace

bool StoredSample::isSkim(std::int64_t events) const {
  return !kept || whole.events > events || !haveSameSums({events, kept->sumW, kept->sumW2}, whole);
}

bool StoredSample::agreesWith(const SampleTotals& read) const {
  return !kept || haveSameSums(read, *kept);
}

double shareOf(std::int64_t first, std::int64_t end, std::int64_t size) {
  return size > 0 ? static_cast<double>(end - first) / static_cast<double>(size) : 1;
}

void SampleOfFiles::add(const std::optional<StoredSample>& file, std::int64_t first,
                        std::int64_t end, std::int64_t size) {
  known_ &= file.has_value();
  if (!file) return;
  if (!file->isSkim(size)) {
    hasOthers_ |= end > first;
    return;
  }
  const double share = shareOf(first, end, size);
  // Rounding at both ends makes the counts of a file's pieces add up to that of the file.
  const auto eventsBefore = [&](std::int64_t position) {
    return static_cast<std::int64_t>(__int128_t{file->whole.events} * position / size);
  };
  const std::int64_t events =
      size > 0 ? eventsBefore(end) - eventsBefore(first) : file->whole.events;
  whole_ += {events, share * file->whole.sumW, share * file->whole.sumW2};
  hasForeignSkims_ |= !file->kept;
  if (!file->kept) return;
  if (end - first == size) expected_ += {size, file->kept->sumW, file->kept->sumW2};
  kept_ += {end - first, share * file->kept->sumW, share * file->kept->sumW2};
}

std::optional<SampleTotals> SampleOfFiles::totals(const SampleTotals& read) const {
  const bool reweighted = read.events == expected_.events && !haveSameSums(read, expected_);
  if (!isKnown() || reweighted) return std::nullopt;
  if (hasForeignSkims_) return whole_;
  SampleTotals totals{read.events - kept_.events, read.sumW - kept_.sumW, read.sumW2 - kept_.sumW2};
  return totals += whole_;
}

}  // namespace convoy::io
