#include "hepmc/first_event.hpp"

#include <cmath>
#include <sstream>

#include "io/text/file_digests.hpp"

namespace convoy::hepmc {

std::optional<EventText> firstEventOf(Splitter splitter) {
  EventText text;
  Next found = Next::Later;
  while (found == Next::Later) found = splitter.next(text);
  return found == Next::Event ? std::optional(text) : std::nullopt;
}

FirstWeights firstWeightsOf(const io::Address& file, const std::optional<std::string>& chosen) {
  FirstWeights first;
  if (!file.canBeReadTwice()) return first;
  try {
    const std::optional<EventText> text = firstEventOf(Splitter({&file, 1}));
    const DecodedEvent event = text ? decode(*text) : DecodedEvent();
    if (event.weights.empty()) return first;
    first.names = WeightNames(event.weightNames, event.weights.size()).names;
    first.weight = WeightReader(chosen).read(*text, event);
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the event will fail
  }
  return first;
}

// A long header would make the starts of all files alike, so it does not count as an event.
std::optional<Coverage::Span> lookAtStart(std::string_view start) {
  constexpr std::size_t longestHeader = 24 << 10;
  const auto afterLineStart = [&](std::string_view lead) {
    for (std::size_t at = 0; (at = start.find(lead, at)) != std::string::npos; ++at) {
      if (at == 0 || start[at - 1] == '\n' || start[at - 1] == '\r') return at + lead.size();
    }
    return std::string::npos;
  };
  if (afterLineStart("E ") > longestHeader) return std::nullopt;
  Coverage::Span span;
  const std::size_t at = std::min(afterLineStart("A 0 GenCrossSection "), afterLineStart("C "));
  SampleTotals::CrossSection estimate;
  std::istringstream numbers(std::string(start.substr(std::min(at, start.size()), 100)));
  // A first estimate may be further off than it says, and the last ones are compared again.
  if (numbers >> estimate.value >> estimate.error && estimate.error > 0)
    span.estimate = {{estimate.value, std::max(estimate.error, 0.1 * std::abs(estimate.value))}};
  return span;
}

std::uint64_t digestOf(const EventText& event) {
  std::string all;
  for (const EventText::Lines& lines : event.lines) all += lines.text;
  return text::digestText(all);
}

}  // namespace convoy::hepmc
