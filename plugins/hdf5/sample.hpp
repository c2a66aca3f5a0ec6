/// How a file carries the totals of the sample that its events were taken from.
#pragma once

#include "hdf5/library.hpp"
#include "io/tables/sample_of_files.hpp"

namespace convoy::hdf5 {

using io::StoredSample;

/// `whole` is not set if the sample is unknown. The caller holds the `Lock`.
void writeSample(hid_t file, const SampleTotals& kept, const std::optional<SampleTotals>& whole);
/// Not set if the sample is unknown. The caller holds the `Lock`.
std::optional<StoredSample> readSample(hid_t file);

}  // namespace convoy::hdf5
