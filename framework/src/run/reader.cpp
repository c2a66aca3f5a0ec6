#include "run/reader.hpp"

#include <algorithm>

#include "core/clock.hpp"
#include "core/text.hpp"

namespace convoy::detail {

Reader::Reader(Commons& commons, std::int64_t position)
    : commons_(commons),
      source_(static_cast<Source&>(*commons.plan.nodes[0].instance->module)),
      position_(position),
      first_(*commons.options.skipEvents),
      wanted_(commons.options.maxEvents->value_or(INT64_MAX)) {}

Reader::Result Reader::read(Records& records, int limit, double patience) noexcept {
  Result result{.thread = Workers::index(), .start = now()};
  if (idleSince_ > 0) result.waited = result.start - idleSince_;
  try {
    fill(records, limit, result.start + patience, result);
    if (const std::optional<double> share = source_.progress(); share && soughtShare_ < 1)
      result.progress = (*share - soughtShare_) / (1 - soughtShare_);
  } catch (...) {
    result.error = currentError();
    result.stop = Next::End;
  }
  commons_.workers.activity().leave();
  result.position = position_ - result.count;
  if (const auto& most = *commons_.options.maxEvents; most > 0) {
    const double share = static_cast<double>(position_ - first_) / static_cast<double>(*most);
    result.progress = std::max(result.progress.value_or(0), share);
  }
  result.seconds = now() - result.start;
  idleSince_ = result.stop == Next::Later ? result.start + result.seconds : 0;
  return result;
}

void Reader::fill(Records& records, int limit, double deadline, Result& result) {
  Activity& activity = commons_.workers.activity();
  if (const std::int64_t sought = position_ < first_ ? source_.skip(first_ - position_) : 0;
      sought > 0) {
    position_ += sought;
    soughtShare_ = source_.progress().value_or(0);
  }
  // Reading the clock costs more than a fast source's `next`, and a slow one shows itself early.
  constexpr int clockEvery = 32;
  for (int calls = 1; result.count < limit && position_ - first_ < wanted_; ++calls) {
    activity.enter(0, position_);
    result.stop = records.read(source_, result.count);
    if (result.stop != Next::Event) return;
    if (position_++ >= first_) ++result.count;
    if ((calls < clockEvery || calls % clockEvery == 0) && now() > deadline) break;
  }
  if (position_ - first_ >= wanted_) result.stop = Next::End;
}

}  // namespace convoy::detail
