#include "histogram/counter_events.hpp"

#include <fmt/format.h>
#include <sstream>

#include <convoy/error.hpp>

namespace convoy::histogram {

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

std::string toText(const EndGroups& groups) {
  std::string text;
  for (const auto& [run, number, key, weight, events, isMixed, cells] : groups) {
    text += fmt::format("|{} {} {} {} {} {:d}", run, number, key, weight, events, isMixed);
    for (const auto& [place, cell] : cells)
      text += fmt::format(" {} {} {} {}", place.series, place.bin, cell.weights, cell.squares);
  }
  return text;
}

EndGroups groupsIn(std::string_view text, int series, int bins) {
  EndGroups groups;
  std::istringstream all{std::string(text)};
  all.ignore();
  for (std::string part; std::getline(all, part, '|');) {
    std::istringstream words(part);
    EventGroup& group = groups.emplace_back();
    words >> group.run >> group.number >> group.key >> group.weight >> group.events >>
        group.isMixed;
    bool fits =
        groups.size() <= 2 && group.events > 0 && group.events <= EventGroup::mostEvents + 1;
    while (fits && words && !words.eof()) {
      EventGroup::Place place{};
      words >> place.series >> place.bin;
      words >> group.cells[place].weights >> group.cells[place].squares;
      fits = place.series >= 0 && place.series < series && place.bin >= 0 && place.bin < bins;
    }
    if (!fits || !words) throw Error("its record of counter-events is damaged");
  }
  return groups;
}

}  // namespace convoy::histogram
