#include "hdf5/sample.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace convoy::hdf5 {

namespace {

void writeSums(hid_t group, const SampleTotals& totals) {
  setAttribute(group, "sum_w", totals.sumW);
  setAttribute(group, "sum_w2", totals.sumW2);
}

std::optional<SampleTotals> readSums(hid_t group) {
  const double sumW = realAttribute(group, "sum_w").value_or(NAN);
  if (std::isnan(sumW)) return std::nullopt;
  return SampleTotals{.sumW = sumW, .sumW2 = realAttribute(group, "sum_w2").value_or(NAN)};
}

/// A file of a user's own may have something else by that name.
bool hasTotals(hid_t file) {
  return check(H5Lexists(file, "sample", H5P_DEFAULT)) > 0 &&
         std::ranges::any_of(std::array{"events", "sum_w", "cross_section"}, [&](const char* name) {
           return check(H5Aexists_by_name(file, "sample", name, H5P_DEFAULT)) > 0;
         });
}

}  // namespace

void writeSample(hid_t file, const SampleTotals& kept, const std::optional<SampleTotals>& whole) {
  writeSums(openGroup(file, "events"), kept);
  if (!whole) return;
  const Handle group = makeGroup(file, "sample");
  setAttribute(group, "events", whole->events);
  writeSums(group, *whole);
  if (!whole->crossSection) return;
  setAttribute(group, "cross_section", whole->crossSection->value);
  setAttribute(group, "cross_section_error", whole->crossSection->error);
}

std::optional<StoredSample> readSample(hid_t file) {
  const Handle events = openGroup(file, "events");
  const bool hasSample = hasTotals(file);
  if (!hasSample && !realAttribute(events, "sum_w")) {
    // Convoy 0.2 records no sample, nor need other programs. Only the config shows what may be a
    // skim.
    const std::string config = textAttribute(file, "config");
    const bool maySkim = config.find("\nwhen = ") != std::string::npos ||
                         config.find("\ntype = \"Hdf5Source\"") != std::string::npos;
    return maySkim ? std::nullopt : std::optional(StoredSample());
  }
  if (!hasSample) return std::nullopt;
  const Handle group = openGroup(file, "sample");
  const std::optional<SampleTotals> whole = readSums(group);
  if (!whole) return std::nullopt;
  StoredSample sample{readSums(events), *whole};
  sample.whole.events = numberAttribute(group, "events");
  if (const auto value = realAttribute(group, "cross_section"))
    sample.whole.crossSection = {*value, realAttribute(group, "cross_section_error").value_or(0)};
  return sample;
}

}  // namespace convoy::hdf5
