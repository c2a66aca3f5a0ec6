#pragma once

#include <functional>

#include <convoy/particles.hpp>

#include "hepmc/splitter.hpp"

namespace convoy::hepmc {

struct DecodedEvent {
  std::int64_t number = 0;
  double weight = 1;                      ///< The first, if there are several.
  std::vector<Particles::Row> particles;  ///< Those of status 1, in GeV, in the order of the file.
};

/// Throws `Error`, with file and line, if the event is damaged or incomplete. `numbered` is told
/// the event's number as soon as that is read.
DecodedEvent decode(const EventText& text, const std::function<void(std::int64_t)>& numbered = {});

}  // namespace convoy::hepmc
