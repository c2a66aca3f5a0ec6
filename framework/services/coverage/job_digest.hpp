#pragma once

#include <convoy/services/coverage.hpp>

#include "config/pipeline.hpp"

namespace convoy::detail {

/// A module whose code is an interpreter's, and lies in no library.
class ScriptedCode {
 public:
  /// `withData` takes in the state of the objects that the code uses, which may take long.
  virtual std::string fingerprint(bool withData) const = 0;

 protected:
  ~ScriptedCode() = default;
};

/// Changes with any code that the job's modules run, Convoy's own too. It is stricter than
/// `digestKeysAndCode`, and may differ between two machines that compute the same.
std::string digestAllCode(const Pipeline& pipeline);

/// A digest of the keys and the code of the modules that run. It is the same for jobs that differ
/// only in the source's files, in the names of other files, or in the keys of `[job]` but
/// `unique_numbers`.
std::uint64_t digestKeysAndCode(const Pipeline& pipeline);

/// Not set unless the job is a shard. `inputs` is `InputFacts::digest`.
std::optional<Coverage::Shard> shardOf(const Pipeline& pipeline, std::uint64_t inputs);
/// Where the job begins and ends, given where its input does.
Coverage::Cuts cutsOf(const Pipeline& pipeline, std::uint64_t inputs, Coverage::Cuts cuts);

/// For a source that does not know its files by their contents. Its last estimate of the
/// cross-section holds for all pieces of its job, as it would without pieces.
Coverage coverUnknownEvents(Pipeline& pipeline, const std::optional<SampleTotals>& sample);

}  // namespace convoy::detail
