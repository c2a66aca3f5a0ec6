/// Which of an event's weights is which.
#pragma once

#include "hepmc/decoder.hpp"

namespace convoy::hepmc {

/// The names of an event's weights, and which of them is the event's own.
struct WeightNames {
  /// `line` is a `DecodedEvent::weightNames`. Weights that it does not name get their places for
  /// names, from "0" on. With a `count` of 0, the line says how many there are.
  WeightNames(std::string_view line, std::size_t count);

  /// Throws `Error`, with the names that there are, if none is `name`.
  std::size_t placeOf(const std::string& name) const;

  std::vector<std::string> names;
  std::size_t nominal = 0;
  bool guessed = false;  ///< There are several weights, and not just one has a nominal name.
};

/// Takes weights out of events. It keeps the last event's names, which hardly ever change.
class WeightReader {
 public:
  /// `chosen` names the weight to take in place of the nominal one. `columns` are those that
  /// `readColumns` gives.
  explicit WeightReader(std::optional<std::string> chosen = {},
                        std::vector<std::string> columns = {})
      : chosen_(std::move(chosen)), columns_(std::move(columns)) {}

  /// The event's weight, which is 1 if it has none. Throws `Error`, with file and line, if a weight
  /// that is asked for is missing or damaged.
  double read(const EventText& text, const DecodedEvent& event);

  // These are about the event that was read last.

  std::vector<double> readColumns(const EventText& text, const DecodedEvent& event) const;
  /// The cross-section and its error, in pb, if the event has them: those of the event's weight, or
  /// else of the nominal one.
  std::optional<std::pair<double, double>> crossSection(const DecodedEvent& event) const;
  /// The weight that this cross-section belongs to.
  double estimatedWeight(const EventText& text, const DecodedEvent& event) const;
  /// What to warn of, if the event's weight is a guess.
  std::optional<std::string> warning() const;

 private:
  /// Of the event's weight if that has a cross-section of its own, and else of the nominal one.
  std::size_t placeOfEstimated(const DecodedEvent& event) const;

  std::optional<std::string> chosen_;
  std::vector<std::string> columns_;
  std::string line_;
  std::size_t count_ = 0;
  std::optional<WeightNames> names_;  ///< Of `line_` and `count_`.
  std::size_t place_ = 0;
  std::vector<std::size_t> columnPlaces_;
};

/// A table with a column for each weight. A column's name has letters, digits and underscores only,
/// and its title is the weight's name.
Schema weightTable(const std::vector<std::string>& names);

}  // namespace convoy::hepmc
