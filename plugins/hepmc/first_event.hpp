/// What can be told of a file before its events are read.
#pragma once

#include <convoy/services/coverage.hpp>

#include "hepmc/weights.hpp"

namespace convoy::hepmc {

std::optional<EventText> firstEventOf(Splitter splitter);

struct FirstWeights {
  std::vector<std::string> names;
  double weight = 1;  ///< The `chosen` one, or else the nominal one.
};
/// It has no names for a pipe, which cannot be read twice, and for a file whose damage the job will
/// report.
FirstWeights firstWeightsOf(const io::Address& file, const std::optional<std::string>& chosen);

/// A `text::LookAtStart`. The first event's estimate is rough, so it counts only with its error.
std::optional<Coverage::Span> lookAtStart(std::string_view start);

std::uint64_t digestOf(const EventText& event);

}  // namespace convoy::hepmc
