#include "histogram/counter_events.hpp"

#include <fmt/format.h>
#include <sstream>

#include <convoy/error.hpp>

namespace convoy::histogram {

namespace {

[[noreturn]] void refuseAsDamaged() { throw Error("its record of counter-events is damaged"); }

EventGroup groupIn(const std::string& text, int series, int bins) {
  std::istringstream words(text);
  EventGroup group;
  words >> group.run >> group.number >> group.key >> group.weight >> group.events >> group.isMixed;
  bool fits = group.events >= 0 && group.events <= EventGroup::mostEvents + 1;
  while (fits && words && !words.eof()) {
    EventGroup::Place place{};
    words >> place.series >> place.bin;
    words >> group.cells[place].weights >> group.cells[place].squares;
    fits = place.series >= 0 && place.series < series && place.bin >= 0 && place.bin < bins;
  }
  if (!fits || !words) refuseAsDamaged();
  return group;
}

}  // namespace

void EventGroup::extend(const EventGroup& next) {
  events = std::min(events + next.events, mostEvents + 1);
  isMixed |= next.isMixed || next.weight != weight;
  if (isMixed && events > mostEvents)
    throw Error(fmt::format(
        "more than {} events in a row have the number {}, which is too many for counter-events; if "
        "the input does not number its events, set counter_events = false",
        mostEvents, number));
  for (const auto& [place, cell] : next.cells) {
    cells[place].weights += cell.weights;
    cells[place].squares += cell.squares;
  }
}

// Each run of events begins with "|", and each of its groups with "/".
std::string toText(const std::vector<OpenEnds>& ends) {
  std::string text;
  for (const auto& [cuts, groups] : ends) {
    text += cuts ? fmt::format("|{} {}", cuts->begin, cuts->end) : "|piece";
    for (const auto& [run, number, key, weight, events, isMixed, cells] : groups) {
      text += fmt::format("/{} {} {} {} {} {:d}", run, number, key, weight, events, isMixed);
      for (const auto& [place, cell] : cells)
        text += fmt::format(" {} {} {} {}", place.series, place.bin, cell.weights, cell.squares);
    }
  }
  return text;
}

std::vector<OpenEnds> endsIn(std::string_view text, int series, int bins) {
  std::vector<OpenEnds> ends;
  std::istringstream all{std::string(text)};
  all.ignore();
  for (std::string part; std::getline(all, part, '|');) {
    auto& [cuts, groups] = ends.emplace_back();
    std::istringstream fields(part);
    std::string field;
    if (std::getline(fields, field, '/') && field != "piece") {
      Coverage::Cuts& given = cuts.emplace();
      if (!(std::istringstream(field) >> given.begin >> given.end)) refuseAsDamaged();
    }
    while (std::getline(fields, field, '/')) groups.push_back(groupIn(field, series, bins));
    if (groups.size() > 2) refuseAsDamaged();
  }
  return ends;
}

}  // namespace convoy::histogram
