/// An NLO generator writes an event and its counter-events one after the other, with one number.
/// Such a *group* is one trial, so its weights in a bin are added before they are squared.
#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include <convoy/services/coverage.hpp>

#include "io/event_keys.hpp"

namespace convoy::histogram {

struct EventGroup {
  static constexpr std::int64_t mostEvents = 1000;

  struct Cell {
    double weights = 0;
    double squares = 0;  ///< What the histogram has for these weights so far.
  };
  struct Place {
    int series, bin;

    auto operator<=>(const Place&) const = default;
  };

  bool isContinuedBy(const EventGroup& next) const {
    return run == next.run && number == next.number && areOfOneFile(key, next.key);
  }
  /// Throws `Error` if it gets too long to be counter-events.
  void extend(const EventGroup& next);

  std::int64_t run = 0, number = 0;
  std::uint64_t key = 0;    ///< Tells its file, if it is not 0.
  double weight = 1;        ///< Of its first event.
  std::int64_t events = 1;  ///< 0 once they have been moved to another part of the group.
  /// Whether its events have different weights. If not, they only happen to have one number.
  bool isMixed = false;
  std::map<Place, Cell> cells{};
};

/// The first and the last group of a histogram, which another piece, shard or range may continue.
/// There is only one if they are the same.
using EndGroups = std::vector<EventGroup>;

/// Those of consecutive events.
struct OpenEnds {
  std::optional<Coverage::Cuts> cuts;  ///< Not set for the pieces of a job, which come in order.
  EndGroups groups{};

  bool isFollowedBy(const OpenEnds& next) const {
    return cuts && next.cuts ? cuts->end != 0 && cuts->end == next.cuts->begin : cuts == next.cuts;
  }
  bool sharesGroupWith(const OpenEnds& next) const {
    return cuts && next.cuts && cuts->end != 0 && next.cuts->begin != 0 && !groups.empty() &&
           !next.groups.empty() && groups.back().isContinuedBy(next.groups.front());
  }
};

std::string toText(const std::vector<OpenEnds>& ends);
/// Throws `Error` if the text is damaged, or has a place beyond those numbers.
std::vector<OpenEnds> endsIn(std::string_view text, int series, int bins);

}  // namespace convoy::histogram
