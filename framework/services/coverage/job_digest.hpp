#pragma once

#include "config/pipeline.hpp"

namespace convoy::detail {

/// A digest of the keys and the code of the modules that run. It is the same for jobs that differ
/// only in the source's files, in the names of other files, or in the keys of `[job]` but
/// `unique_numbers`.
std::uint64_t digestKeysAndCode(const Pipeline& pipeline);

/// Not set unless the job is a shard. `inputs` is `InputFacts::digest`.
std::optional<Coverage::Shard> shardOf(const Pipeline& pipeline, std::uint64_t inputs);

}  // namespace convoy::detail
