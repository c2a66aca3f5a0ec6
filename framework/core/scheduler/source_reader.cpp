#include "scheduler/source_reader.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace convoy::detail {

SourceReader::SourceReader(JobState& job, const InputRange& range)
    : job_(job),
      type_(*job.plan.nodes[0].instance->type),
      source_(static_cast<Source&>(*job.plan.nodes[0].instance->module)),
      range_(range),
      position_(range.position) {}

SourceReader::Result SourceReader::claim(const Batch& batch, void* stageData, int wanted,
                                         double patience) noexcept {
  const double start = now();
  const ObservedActivity observed(job_.observers, {Activity::Kind::Claim, 0, &batch});
  job_.workers.heartbeat().enter(0);
  Result result;
  try {
    claimAfterSkipping(stageData, wanted, start + patience, result);
    if (const std::optional<double> share = source_.progress(); share && soughtShare_ < 1)
      result.share = (*share - soughtShare_) / (1 - soughtShare_);
    if (type_.calling == Calling::WholeBatch)
      result.leastBatch = static_cast<BatchSource&>(source_).leastBatch();
  } catch (...) {
    result.error = currentError();
    result.stop = Next::End;
  }
  job_.workers.heartbeat().enter(Heartbeat::idle);
  result.position = position_ - result.count;
  if (range_.count > 0) {
    const double share =
        static_cast<double>(position_ - range_.first) / static_cast<double>(*range_.count);
    result.share = std::max(result.share.value_or(0), share);
  }
  result.seconds = now() - start;
  waited_ += start - pausedAt_.value_or(start);
  pausedAt_ = result.stop == Next::Later ? std::optional(start + result.seconds) : std::nullopt;
  return result;
}

/// Events that the source cannot seek past are claimed too, and never filled.
void SourceReader::claimAfterSkipping(void* stageData, int wanted, double deadline,
                                      Result& result) {
  if (const std::int64_t sought =
          position_ < range_.first ? source_.skip(range_.first - position_) : 0;
      sought > 0) {
    position_ += sought;
    soughtShare_ = source_.progress().value_or(0);
  }
  const auto left = [&] {
    return range_.count.value_or(INT64_MAX) - std::max<std::int64_t>(position_ - range_.first, 0);
  };
  for (bool skipping = true; skipping && left() > 0 && result.stop == Next::Event;) {
    skipping = position_ < range_.first;
    const std::int64_t most = skipping ? range_.first - position_ : left();
    Claim claim = Access::claim(position_, static_cast<int>(std::min<std::int64_t>(wanted, most)),
                                deadline, job_.workers.heartbeat());
    std::exception_ptr error;
    try {
      result.stop = type_.claim(source_, stageData, claim);
    } catch (...) {
      error = std::current_exception();
    }
    position_ += claim.size();
    if (!skipping) result.count = claim.size();
    if (error) std::rethrow_exception(error);
    if (now() > deadline) break;
  }
  if (left() == 0) result.stop = Next::End;
}

}  // namespace convoy::detail
