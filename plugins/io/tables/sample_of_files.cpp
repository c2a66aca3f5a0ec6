#include "io/tables/sample_of_files.hpp"

#include <cmath>

namespace convoy::io {

void SampleOfFiles::add(const std::optional<StoredSample>& file, std::int64_t first,
                        std::int64_t end, std::int64_t size) {
  known_ &= file.has_value();
  if (!file) return;
  skims_.whole += {.crossSection = file->whole.crossSection};
  if (file->whole.events <= size) return;
  const double share = size > 0 ? static_cast<double>(end - first) / static_cast<double>(size) : 1;
  // Rounding at both ends makes the counts of a file's pieces add up to that of the file.
  const auto eventsBefore = [&](std::int64_t position) {
    return static_cast<std::int64_t>(__int128_t{file->whole.events} * position / size);
  };
  const std::int64_t events =
      size > 0 ? eventsBefore(end) - eventsBefore(first) : file->whole.events;
  if (end - first == size) expected_ += {size, file->kept.sumW, file->kept.sumW2};
  skims_.kept += {end - first, share * file->kept.sumW, share * file->kept.sumW2};
  skims_.whole += {events, share * file->whole.sumW, share * file->whole.sumW2};
}

std::optional<SampleTotals> SampleOfFiles::totals(const SampleTotals& read) const {
  const bool reweighted = read.events == expected_.events &&
                          std::abs(read.sumW2 - expected_.sumW2) > 1e-9 * expected_.sumW2;
  if (!known_ || reweighted) return std::nullopt;
  const SampleTotals& kept = skims_.kept;
  SampleTotals totals{read.events - kept.events, read.sumW - kept.sumW, read.sumW2 - kept.sumW2};
  return totals += skims_.whole;
}

}  // namespace convoy::io
