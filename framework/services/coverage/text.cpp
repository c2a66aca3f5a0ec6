// A record is stored as words. Each has a name, and then numbers that colons set apart.
#include <charconv>
#include <fmt/format.h>

#include <convoy/error.hpp>
#include <convoy/services/coverage.hpp>

#include "coverage/digest.hpp"

namespace convoy {

namespace {

constexpr std::string_view lead = "coverage:1", beforeChecksum = " check:";

[[noreturn]] void refuseAsDamaged() { throw Error("its record of what it covers is damaged"); }

std::string_view takeUpTo(char mark, std::string_view& text) {
  const std::string_view part = text.substr(0, text.find(mark));
  text.remove_prefix(std::min(part.size() + 1, text.size()));
  return part;
}

/// The unsigned ones are digests, which are hexadecimal.
template <class... Numbers>
void read(std::string_view& word, Numbers&... numbers) {
  const auto readOne = [&]<class T>(T& number) {
    const std::string_view digits = takeUpTo(':', word);
    std::from_chars_result result{};
    if constexpr (std::is_unsigned_v<T>) {
      result = std::from_chars(digits.begin(), digits.end(), number, 16);
    } else {
      result = std::from_chars(digits.begin(), digits.end(), number);
    }
    if (result.ec != std::errc() || result.ptr != digits.end()) refuseAsDamaged();
  };
  (readOne(numbers), ...);
}

void readWord(std::string_view word, Coverage& coverage) {
  const std::string_view name = takeUpTo(':', word);
  if (name == "job") {
    read(word, coverage.job, coverage.weights);
  } else if (name == "lacks") {
    coverage.lacksNumber |= word == "number";
    coverage.lacksRun |= word == "run";
    coverage.lacksBlock |= word == "block";
  } else if (name == "sample") {
    SampleTotals& sample = coverage.sample.emplace();
    read(word, sample.events, sample.sumW, sample.sumW2);
    if (word.empty()) return;
    sample.crossSection = SampleTotals::CrossSection();
    read(word, sample.crossSection->value, sample.crossSection->error);
  } else if (name == "shard") {
    Coverage::Shard shard;
    read(word, shard.input, shard.index, shard.count);
    coverage.shards.insert(shard);
  } else if (name == "cuts") {
    read(word, coverage.cuts.begin, coverage.cuts.end);
  } else if (name == "from") {
    Coverage::Origin& origin = coverage.origins.emplace_back();
    read(word, origin.key, origin.events);
  } else if (name == "span") {
    Coverage::Span& span = coverage.spans.emplace_back();
    read(word, span.input, span.through, span.first, span.end);
    if (word.empty()) return;
    Coverage::Estimate estimate;
    read(word, estimate.crossSection.value, estimate.crossSection.error, estimate.sumW,
         estimate.estimatedSumW);
    estimate.isFinal = word == "final";
    span.estimate = estimate;
  } else {
    refuseAsDamaged();
  }
}

}  // namespace

std::uint64_t digestOf(std::string_view text) { return detail::Digest().add(text).value(); }

std::string Coverage::toText() const {
  std::string text =
      fmt::format("{} job:{:x}:{:x}{}{}{}", lead, job, weights, lacksNumber ? " lacks:number" : "",
                  lacksRun ? " lacks:run" : "", lacksBlock ? " lacks:block" : "");
  const auto write = [&](const auto&... numbers) { ((text += fmt::format(":{}", numbers)), ...); };
  if (sample) {
    text += " sample";
    write(sample->events, sample->sumW, sample->sumW2);
    if (sample->crossSection) write(sample->crossSection->value, sample->crossSection->error);
  }
  if (cuts != Cuts()) text += fmt::format(" cuts:{:x}:{:x}", cuts.begin, cuts.end);
  for (const Shard& shard : shards)
    text += fmt::format(" shard:{:x}:{}:{}", shard.input, shard.index, shard.count);
  for (const auto& [input, first, end, estimate, through] : spans) {
    text += fmt::format(" span:{:x}:{:x}:{}:{}", input, through, first, end);
    if (estimate)
      write(estimate->crossSection.value, estimate->crossSection.error, estimate->sumW,
            estimate->estimatedSumW);
    if (estimate && estimate->isFinal) write("final");
  }
  for (const auto& [key, events] : origins) text += fmt::format(" from:{:x}:{}", key, events);
  return fmt::format("{}{}{}", text, beforeChecksum, detail::Digest().add(text).hex());
}

Coverage Coverage::fromText(std::string_view text) {
  std::string_view words = text.substr(0, text.rfind(beforeChecksum));
  if (text.substr(words.size()) !=
      fmt::format("{}{}", beforeChecksum, detail::Digest().add(words).hex()))
    refuseAsDamaged();
  if (takeUpTo(' ', words) != lead)
    throw Error("its record of what it covers has the format of a later Convoy");
  Coverage coverage;
  while (!words.empty()) readWord(takeUpTo(' ', words), coverage);
  return coverage;
}

}  // namespace convoy
