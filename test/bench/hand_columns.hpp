#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace convoy::bench {

/// Runs on that many threads, and returns the entries of the underflow, 60 bins and the overflow.
using MassHistogram = std::function<std::vector<std::int64_t>(int threads)>;

/// The case `small_events` in plain CUDA, for an uncompressed file of one muon pair an event.
/// Finding the file's chunks is done here, and the buffers are kept from call to call, so neither
/// is timed.
MassHistogram columnsByHand(const std::string& file);

}  // namespace convoy::bench
