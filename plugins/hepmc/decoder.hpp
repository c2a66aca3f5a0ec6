#pragma once

#include <convoy/particles.hpp>

#include "hepmc/record.hpp"
#include "hepmc/splitter.hpp"

namespace convoy::hepmc {

/// An event may have a thousand weights, of which most jobs need one. So they and the cross-section
/// are left as words, which lie in the `EventText`.
struct DecodedEvent {
  std::int64_t number = 0;
  std::vector<Particles::Row> particles;  ///< Those of status 1, in GeV, in the order of the file.
  std::vector<Record::Row> record;        ///< All particles, if they are asked for.
  std::vector<std::string_view> weights;
  std::string weightNames;  ///< The N line of HepMC2, or the run's W line of HepMC3.
  std::vector<std::string_view> crossSection;
};

/// Reads the E line alone. Not set if that is damaged.
std::optional<std::int64_t> numberOf(const EventText& text);
/// Throws `Error`, with file and line, if the event is damaged or incomplete.
DecodedEvent decode(const EventText& text, bool withRecord = false);

}  // namespace convoy::hepmc
