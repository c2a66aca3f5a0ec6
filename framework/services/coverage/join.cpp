#include <algorithm>
#include <cmath>
#include <fmt/format.h>
#include <map>
#include <ranges>

#include <convoy/error.hpp>
#include <convoy/services/coverage.hpp>

namespace convoy {

namespace {

using Span = Coverage::Span;
using Estimate = Coverage::Estimate;

template <class T>
struct Owned {
  T value;
  const NamedCoverage* owner;
};

[[noreturn]] void refuse(const std::string& cause, const char* cure) {
  throw Error(fmt::format("{}. {}, or use --force to join them all the same", cause, cure));
}

/// The first of them that is known. `refusal` is called for one that is another.
template <class Refusal>
std::uint64_t commonDigest(std::span<const NamedCoverage> parts, std::uint64_t Coverage::* digest,
                           Joining how, const Refusal& refusal) {
  const NamedCoverage* first = nullptr;
  for (const NamedCoverage& part : parts) {
    if (part.coverage.*digest == 0) continue;
    if (first == nullptr) first = &part;
    if (how != Joining::Forced && first->coverage.*digest != part.coverage.*digest)
      refusal(fmt::format("{} and {}", first->name, part.name));
  }
  return first != nullptr ? first->coverage.*digest : 0;
}

[[noreturn]] void refuseOverlap(const NamedCoverage& one, const NamedCoverage& other) {
  refuse(fmt::format("{} and {} stand for some of the same events, which would be counted twice",
                     one.name, other.name),
         "Leave one out");
}

/// In the order of the inputs and of the places in them.
std::vector<Owned<Span>> sortedSpans(std::span<const NamedCoverage> parts) {
  std::vector<Owned<Span>> all;
  for (const NamedCoverage& part : parts) {
    for (const Span& span : part.coverage.spans) all.push_back({span, &part});
  }
  const auto place = [](const Owned<Span>& span) {
    return std::tie(span.value.input, span.value.first, span.value.end, span.value.through);
  };
  std::ranges::stable_sort(all, {}, place);
  // Each reader of some events of a file names all that the file was made of.
  const auto repeats = std::ranges::unique(all, [&](const auto& one, const auto& other) {
    return one.value.through != 0 && place(one) == place(other) &&
           (one.value.input != 0 || one.value.first != one.value.end);
  });
  all.erase(repeats.begin(), repeats.end());
  return all;
}

void checkNoOverlap(const std::vector<Owned<Span>>& spans) {
  const Owned<Span>* furthest = nullptr;
  for (const Owned<Span>& next : spans) {
    if (next.value.input == 0 || next.value.first == next.value.end) continue;
    const bool sameInput = furthest != nullptr && furthest->value.input == next.value.input;
    if (sameInput && next.value.first < furthest->value.end && next.owner != furthest->owner)
      refuseOverlap(*furthest->owner, *next.owner);
    if (!sameInput || next.value.end > furthest->value.end) furthest = &next;
  }
}

/// A generator refines its estimate as it goes, so the later one holds for the earlier events too.
void extend(std::optional<Estimate>& earlier, const std::optional<Estimate>& later) {
  if (!later) return;
  const Estimate before = earlier.value_or(Estimate());
  earlier = {later->crossSection.value != 0 ? later->crossSection : before.crossSection,
             before.sumW + later->sumW, before.estimatedSumW + later->estimatedSumW,
             later->isFinal};
}

bool endsRun(const std::optional<Estimate>& estimate) { return estimate && estimate->isFinal; }

/// Makes one span of those that meet, so that the pieces of a job give what the whole job does.
std::vector<Span> coalesced(const std::vector<Owned<Span>>& spans) {
  std::vector<Span> all;
  for (const auto& [span, owner] : spans) {
    if (!all.empty() && span.input != 0 && span.input == all.back().input &&
        span.through == all.back().through && span.first == all.back().end &&
        !endsRun(all.back().estimate)) {
      all.back().end = span.end;
      extend(all.back().estimate, span.estimate);
    } else {
      all.push_back(span);
    }
  }
  return all;
}

/// One for each run of a generator that gives a cross-section.
std::vector<Owned<Estimate>> estimatesOf(const std::vector<Owned<Span>>& spans) {
  std::vector<Owned<Estimate>> all;
  std::optional<Estimate> ofRun;
  for (const Span* last = nullptr; const auto& [span, owner] : spans) {
    if (!span.estimate) continue;
    // A run that is forced in twice is still one run.
    if (last == nullptr || last->input != span.input || span.input == 0 ||
        (endsRun(ofRun) && span.first >= last->end)) {
      ofRun.reset();
      all.emplace_back();
    }
    last = &span;
    extend(ofRun, span.estimate);
    all.back() = {*ofRun, owner};
  }
  std::erase_if(all, [](const auto& each) { return each.value.crossSection.value == 0; });
  return all;
}

/// Estimates of one process lie within five errors of its cross-section, and a hundredth for what
/// the error leaves out. One that gives no error is allowed a tenth.
void checkOneProcess(const std::vector<Owned<Estimate>>& estimates) {
  const auto limit = [](double side) {
    return [side](const Owned<Estimate>& each) {
      const auto [value, error] = each.value.crossSection;
      return value +
             side * (error > 0 ? 5 * error + 0.01 * std::abs(value) : 0.1 * std::abs(value));
    };
  };
  const auto &high = *std::ranges::max_element(estimates, {}, limit(-1)),
             &low = *std::ranges::min_element(estimates, {}, limit(1));
  if (limit(-1)(high) <= limit(1)(low) || high.owner == low.owner) return;
  refuse(fmt::format("{} has a cross-section of {:.6g} pb and {} one of {:.6g} pb, so they are "
                     "different processes",
                     high.owner->name, high.value.crossSection.value, low.owner->name,
                     low.value.crossSection.value),
         "Keep each process in a job and in results of its own");
}

/// Each run has the luminosity that its weights and its cross-section give, and those add.
SampleTotals::CrossSection meanOf(const std::vector<Owned<Estimate>>& estimates) {
  double sumW = 0, luminosity = 0, variance = 0;
  for (const auto& [estimate, owner] : estimates) {
    const auto [value, error] = estimate.crossSection;
    sumW += estimate.sumW;
    luminosity += estimate.estimatedSumW / value;
    variance += std::pow(estimate.estimatedSumW / value * error / value, 2);
  }
  const Estimate& first = estimates[0].value;
  if (!std::isnormal(luminosity) || (estimates.size() == 1 && sumW == first.estimatedSumW))
    return first.crossSection;
  const double mean = sumW / luminosity;
  return {mean, std::abs(mean / luminosity) * std::sqrt(variance)};
}

bool areSeparate(Joining how) { return how == Joining::Results || how == Joining::Inputs; }

bool namesNoEvents(const Span& span) {
  return span.input == 0 || (span.estimate && span.first == span.end);
}

/// Those of which a sibling is missing.
std::set<Coverage::Shard> incompleteShards(std::span<const NamedCoverage> parts, Joining how) {
  std::map<Coverage::Shard, const NamedCoverage*> owners;
  for (const NamedCoverage& part : parts) {
    for (const Coverage::Shard& shard : part.coverage.shards) {
      const auto [known, isNew] = owners.try_emplace(shard, &part);
      // Where there are spans they decide, since two jobs may each read some of a shard's output.
      if (!isNew && areSeparate(how) && std::ranges::all_of(part.coverage.spans, namesNoEvents))
        refuseOverlap(*known->second, part);
    }
  }
  std::set<Coverage::Shard> incomplete;
  for (auto first = owners.begin(); first != owners.end();) {
    const auto& [input, count, index] = first->first;
    const auto end = owners.upper_bound({input, count, INT64_MAX});
    Coverage::Shard missing{input, count, 0};
    while (owners.contains(missing)) ++missing.index;
    if (missing.index < count &&
        (how == Joining::Results || (how == Joining::Inputs && parts.size() > 1)))
      refuse(fmt::format("{} has shard {}/{}, but shard {}/{} is missing", first->second->name,
                         index, count, missing.index, count),
             "Add it");
    for (; first != end; ++first) {
      if (missing.index < count) incomplete.insert(first->first);
    }
  }
  return incomplete;
}

/// The first and the last of those at which a part has no neighbour.
Coverage::Cuts outerCuts(std::span<const NamedCoverage> parts) {
  std::set<std::uint64_t> begins{0}, ends{0};
  for (const auto& [name, part] : parts) {
    begins.insert(part.cuts.begin);
    ends.insert(part.cuts.end);
  }
  Coverage::Cuts outer;
  for (const auto& [name, part] : parts) {
    if (outer.begin == 0 && !ends.contains(part.cuts.begin)) outer.begin = part.cuts.begin;
    if (!begins.contains(part.cuts.end)) outer.end = part.cuts.end;
  }
  return outer;
}

}  // namespace

Coverage Coverage::ofUnknownEvents(const std::optional<SampleTotals>& sample,
                                   std::uint64_t generator, std::int64_t place) {
  Coverage coverage{sample};
  if (sample && sample->crossSection)
    coverage.spans.push_back(
        {generator, place, place, {{*sample->crossSection, sample->sumW, sample->sumW}}});
  return coverage;
}

Coverage join(std::span<const NamedCoverage> parts, Joining how) {
  const std::vector<Owned<Span>> spans = sortedSpans(parts);
  if (areSeparate(how)) checkNoOverlap(spans);
  Coverage all{SampleTotals(), coalesced(spans), incompleteShards(parts, how)};
  all.weights = commonDigest(parts, &Coverage::weights, how, [](const std::string& both) {
    refuse(both + " have different kinds of weights", "Choose the same weight for all");
  });
  all.job = commonDigest(parts, &Coverage::job, how, [](const std::string& both) {
    refuse(both + " were made with different keys or code, or gave sum_w for different inputs",
           "Run one config for all");
  });
  all.cuts = outerCuts(parts);
  for (const auto& [name, part] : parts) {
    all.lacksNumber |= part.lacksNumber;
    all.lacksRun |= part.lacksRun;
    all.lacksBlock |= part.lacksBlock;
    if (!part.sample) all.sample.reset();
    if (all.sample) *all.sample += {part.sample->events, part.sample->sumW, part.sample->sumW2};
  }
  if (const auto estimates = estimatesOf(spans); !estimates.empty()) {
    // A shard may end at an early estimate, and is checked when it meets its siblings.
    if (areSeparate(how) || (how == Joining::Pieces && all.shards.empty()))
      checkOneProcess(estimates);
    if (all.sample) all.sample->crossSection = meanOf(estimates);
  }
  return all;
}

}  // namespace convoy
