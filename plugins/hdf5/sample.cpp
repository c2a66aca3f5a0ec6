#include "hdf5/sample.hpp"

#include <cmath>

namespace convoy::hdf5 {

namespace {

void writeSums(hid_t group, const SampleTotals& totals) {
  setAttribute(group, "sum_w", totals.sumW);
  setAttribute(group, "sum_w2", totals.sumW2);
}

SampleTotals readSums(hid_t group) {
  return {.sumW = realAttribute(group, "sum_w").value_or(NAN),
          .sumW2 = realAttribute(group, "sum_w2").value_or(NAN)};
}

}  // namespace

void writeSample(hid_t file, const SampleTotals& kept, const std::optional<SampleTotals>& whole) {
  writeSums(Handle(H5Gopen2(file, "events", H5P_DEFAULT)), kept);
  if (!whole) return;
  const Handle group = makeGroup(file, "sample");
  setAttribute(group, "events", whole->events);
  writeSums(group, *whole);
  if (!whole->crossSection) return;
  setAttribute(group, "cross_section", whole->crossSection->value);
  setAttribute(group, "cross_section_error", whole->crossSection->error);
}

std::optional<StoredSample> readSample(hid_t file) {
  const Handle events(H5Gopen2(file, "events", H5P_DEFAULT));
  if (!realAttribute(events, "sum_w")) {
    // Convoy 0.2 and other programs record no sample. Only the config shows what may be a skim.
    const std::string config = textAttribute(file, "config");
    const bool maySkim = config.find("\nwhen = ") != std::string::npos ||
                         config.find("\ntype = \"Hdf5Source\"") != std::string::npos;
    return maySkim ? std::nullopt : std::optional(StoredSample());
  }
  if (check(H5Lexists(file, "sample", H5P_DEFAULT)) == 0) return std::nullopt;
  const Handle group(H5Gopen2(file, "sample", H5P_DEFAULT));
  StoredSample sample{readSums(events), readSums(group)};
  sample.whole.events = numberAttribute(group, "events");
  if (const auto value = realAttribute(group, "cross_section"))
    sample.whole.crossSection = {*value, realAttribute(group, "cross_section_error").value_or(0)};
  return sample;
}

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
  skims_.kept += {end - first, share * file->kept.sumW, share * file->kept.sumW2};
  skims_.whole += {events, share * file->whole.sumW, share * file->whole.sumW2};
}

std::optional<SampleTotals> SampleOfFiles::totals(const SampleTotals& read) const {
  if (!known_) return std::nullopt;
  const SampleTotals& kept = skims_.kept;
  SampleTotals totals{read.events - kept.events, read.sumW - kept.sumW, read.sumW2 - kept.sumW2};
  return totals += skims_.whole;
}

}  // namespace convoy::hdf5
