#include "io/tables/ledger.hpp"

#include <algorithm>
#include <cmath>
#include <fmt/format.h>

namespace convoy::io {

void Ledger::add(const File& file, FileRecord record, const Catalog& catalog,
                 const std::optional<std::string>& weightColumn) {
  const WeightChoice weights(file, record, catalog, weightColumn);
  // What a file says of its sample holds only for the weights that it was written with.
  if (!weights.isStored && weights.digest != record.coverage.weights) {
    if (record.sample && record.sample->isSkim(file.events)) record.sample.reset();
    record.coverage.sample.reset();
    for (Coverage::Span& span : record.coverage.spans) span.estimate.reset();
  }
  record.coverage.weights = weights.digest;
  entries_.push_back({std::move(record), weights, file.metadata.generatorTotals});
}

void Ledger::chooseWeights() {
  for (const Entry& entry : entries_) {
    if (!entry.weights.refusal.empty()) throw Error(entry.weights.refusal);
  }
  // A file whose stored weights are all 1 goes with files that have none.
  const auto isFirm = [](const Entry& entry) {
    return !entry.weights.isStored || !entry.weights.areAllOne;
  };
  const auto first = std::ranges::find_if(entries_, isFirm);
  if (first == entries_.end()) return;
  leader_ = first - entries_.begin();
  const auto describe = [](const Entry& entry) {
    return entry.record.name + (entry.weights.branch.empty()
                                    ? " has no weights"
                                    : " has its weights in '" + entry.weights.name() + "'");
  };
  for (const Entry& entry : entries_) {
    if (!isFirm(entry) || entry.weights.name() == weights().name()) continue;
    throw Error(fmt::format(
        "{}, but {}. Read them in separate jobs, or set weight_column to a branch that all have, "
        "or to \"\" for none",
        describe(*first), describe(entry)));
  }
}

void Ledger::chooseTotals(std::optional<double> sumW) {
  std::int64_t events = 0;
  for (const Entry& entry : entries_) events += entry.record.events;
  // A job that reads some of a whole sample knows the totals of those events exactly.
  const bool usesGenerators = std::ranges::any_of(entries_, [](const Entry& entry) {
    return entry.generatorTotals && entry.generatorTotals->events != entry.record.events;
  });
  for (auto& [record, weights, generator, isVerified] : entries_) {
    if (sumW) {
      const double share =
          events > 0 ? shareOf(0, record.events, events) : 1 / static_cast<double>(entries_.size());
      record.sample = {std::nullopt, {record.events, *sumW * share, NAN}};
    } else if (usesGenerators && generator) {
      const bool fits =
          weights.name() == generatorWeight ||
          (weights.areAllOne && generator->sumW == static_cast<double>(generator->events));
      record.sample.reset();
      if (generator->events < 0) generator->events = record.events;
      if (fits && !std::isnan(generator->sumW) && generator->events >= record.events)
        record.sample = {std::nullopt, *generator};
    }
  }
}

void Ledger::settle(std::optional<double> sumW, InputFacts& facts) {
  chooseWeights();
  chooseTotals(sumW);
  std::vector<NamedCoverage> all;
  SampleOfFiles sample;
  std::string digests;
  for (const auto& [record, weights, generator, isVerified] : entries_) {
    all.push_back({record.name, record.coverReading(0, record.events)});
    sample.add(record.sample, 0, record.events, record.events);
    if (!sample.isKnown() && !facts.lacksTotals)
      facts.lacksTotals = record.sample ? "the input" : record.name;
    digests += fmt::format("{} ", record.digest);
    areAllSkims_ &= record.sample && record.sample->isSkim(record.events);
  }
  const Coverage whole = join(all, facts.joining(Joining::Inputs));
  incompleteShards_ = whole.shards;
  cuts_ = whole.cuts;
  joining_ = facts.joining(Joining::Pieces);
  facts.digest = digestOf(digests);
  // The key gives the total of these files, so a job on others cannot have the same one.
  if (sumW) job_ = facts.digest;
}

// `SampleOfFiles` notices other weights by itself, if all that was read are whole skims.
void Ledger::count(std::size_t index, const File& file, std::int64_t first, std::int64_t end) {
  auto& [record, weights, generator, isVerified] = entries_[index];
  if (first == end && record.events > 0) return;
  if (record.sample && record.sample->kept && record.sample->isSkim(record.events) &&
      weights.isStored && (!areAllSkims_ || end - first < record.events) &&
      !std::exchange(isVerified, true) && !record.sample->agreesWith(addStoredWeights(file)))
    record.sample.reset();
  sample_.add(record.sample, first, end, record.events);
  // The result is that of this job, whichever made its inputs.
  counted_.push_back({record.name, record.coverReading(first, end)});
  counted_.back().coverage.job = counted_.back().coverage.weights = 0;
}

void Ledger::forgetCounted() {
  sample_ = {};
  counted_.clear();
}

Coverage Ledger::cover(const SampleTotals& read) {
  // A shard without events may still be the one that ends where the files do.
  const Coverage::Cuts cuts = counted_.empty() ? cuts_ : Coverage::Cuts();
  counted_.push_back({"", {.sample = sample_.totals(read), .cuts = cuts}});
  Coverage coverage = join(counted_, joining_);
  // A range may read only some of the shards that the source has all of.
  std::erase_if(coverage.shards,
                [this](const auto& shard) { return !incompleteShards_.contains(shard); });
  coverage.job = job_;
  coverage.weights = weights().digest;
  forgetCounted();
  return coverage;
}

}  // namespace convoy::io
