#include "hepmc/weights.hpp"

#include <algorithm>
#include <boost/algorithm/string.hpp>
#include <fmt/ranges.h>
#include <map>
#include <set>

#include "hepmc/fields.hpp"

namespace convoy::hepmc {

namespace {

std::vector<std::string> splitAt(std::string_view text, std::string_view separator) {
  std::vector<std::string> parts;
  boost::iter_split(parts, text, boost::first_finder(separator));
  for (std::string& part : parts) boost::trim(part);
  return parts;
}

std::vector<std::string> namesIn(std::string_view line, std::size_t count) {
  if (line.empty()) return {};
  std::vector<std::string> names;
  if (line[0] == 'N') {
    const std::vector<std::string> parts = splitAt(line, "\"");
    for (std::size_t i = 1; i + 1 < parts.size(); i += 2) names.push_back(parts[i]);
    return names;
  }
  // HepMC3 writes \| between names, and for a line break in one. It reads any space as a break.
  names = splitAt(line.substr(1), "\\|");
  if (names.size() != count) std::erase(names, "");
  if (count == 0 || names.size() == count) return names;
  names = splitAt(boost::join(names, " "), " ");
  std::erase(names, "");
  return names;
}

/// These are the names that Rivet knows.
bool isNominal(const std::string& name) {
  const std::string lower = boost::to_lower_copy(name);
  return lower.empty() || lower == "0" || lower == "default" || lower == "weight" ||
         lower == "nominal";
}

std::string listOf(const std::vector<std::string>& names) {
  constexpr std::size_t most = 8;
  std::vector<std::string> shown;
  for (std::size_t i = 0; i < std::min(names.size(), most); ++i)
    shown.push_back(text::quoted(names[i]));
  if (names.size() > most) shown.push_back(fmt::format("and {} more", names.size() - most));
  return names.empty() ? "none" : fmt::format("{}", fmt::join(shown, ", "));
}

double valueOf(const EventText& text, std::string_view word, bool finite) {
  const std::optional<double> value = numberIn<double>(word);
  if (value && (!finite || std::isfinite(*value))) return *value;
  throw Error(fmt::format("{}: the weight must be a finite number, not {}",
                          text.locate(word.begin()), text::quoted(word)));
}

/// Where a weight's cross-section and error stand among the words, or 0 if it has only the first
/// pair. HepMC3 has the first weight's pair, two counts of events, and perhaps the other weights'
/// pairs. Some generators give every weight the first one's.
std::size_t placeOfPair(const DecodedEvent& event, std::size_t weight) {
  const std::vector<std::string_view>& words = event.crossSection;
  const std::size_t own = 2 + 2 * weight;
  return weight > 0 && own + 1 < words.size() && words[own] != words[0] ? own : 0;
}

}  // namespace

WeightNames::WeightNames(std::string_view line, std::size_t count) : names(namesIn(line, count)) {
  if (count > 0 && names.size() != count) {
    names.resize(count);
    for (std::size_t i = 0; i < count; ++i) names[i] = std::to_string(i);
    guessed = count > 1;
    return;
  }
  const auto candidates = std::ranges::count_if(names, isNominal);
  nominal = candidates > 0 ? std::ranges::find_if(names, isNominal) - names.begin() : 0;
  guessed = names.size() > 1 && candidates != 1;
}

std::size_t WeightNames::placeOf(const std::string& name) const {
  if (const auto found = std::ranges::find(names, name); found != names.end())
    return found - names.begin();
  throw Error(
      fmt::format("the event has no weight {}; it has {}", text::quoted(name), listOf(names)));
}

double WeightReader::read(const EventText& text, const DecodedEvent& event) {
  if (!names_ || event.weightNames != line_ || event.weights.size() != count_) {
    names_.reset();
    line_ = event.weightNames;
    count_ = event.weights.size();
    WeightNames names(count_ > 0 ? line_ : "", count_);
    try {
      place_ = chosen_ ? names.placeOf(*chosen_) : names.nominal;
      columnPlaces_.clear();
      for (const std::string& column : columns_) {
        const std::size_t same = columnPlaces_.size();
        columnPlaces_.push_back(
            same < count_ && names.names[same] == column ? same : names.placeOf(column));
      }
    } catch (const Error& error) {
      throw Error(text.locate(text.lines[0].text.begin()) + ": " + error.what());
    }
    names_ = std::move(names);
  }
  return count_ > 0 ? valueOf(text, event.weights[place_], true) : 1;
}

std::vector<double> WeightReader::readColumns(const EventText& text,
                                              const DecodedEvent& event) const {
  std::vector<double> values;
  values.reserve(columnPlaces_.size());
  for (const std::size_t place : columnPlaces_)
    values.push_back(valueOf(text, event.weights[place], false));
  return values;
}

// A first pair that the nominal weight does not share is the first weight's own.
std::size_t WeightReader::placeOfEstimated(const DecodedEvent& event) const {
  const bool hasOwn = placeOfPair(event, place_ > 0 ? place_ : names_->nominal) > 0;
  return hasOwn ? place_ : names_->nominal;
}

std::optional<std::pair<double, double>> WeightReader::crossSection(
    const DecodedEvent& event) const {
  const std::vector<std::string_view>& words = event.crossSection;
  if (words.size() < 2) return std::nullopt;
  const std::size_t at = placeOfPair(event, placeOfEstimated(event));
  const auto value = numberIn<double>(words[at]), error = numberIn<double>(words[at + 1]);
  if (!value || !error || !std::isfinite(*value)) return std::nullopt;
  return std::pair(*value, *error);
}

double WeightReader::estimatedWeight(const EventText& text, const DecodedEvent& event) const {
  return count_ > 0 ? valueOf(text, event.weights[placeOfEstimated(event)], true) : 1;
}

std::optional<std::string> WeightReader::warning() const {
  if (chosen_ || !names_->guessed) return std::nullopt;
  return fmt::format(
      "the names do not tell which weight is the nominal one, so {} is taken; the key 'weight' "
      "chooses among {}",
      text::quoted(names_->names[place_]), listOf(names_->names));
}

Schema weightTable(const std::vector<std::string>& names) {
  std::vector<Column> columns;
  std::set<std::string> taken;
  std::map<std::string, int> repeats;
  for (const std::string& name : names) {
    std::string plain = name;
    std::ranges::replace_if(
        plain, [](unsigned char letter) { return std::isalnum(letter) == 0; }, '_');
    if (plain.empty() || std::isdigit(plain[0]) != 0) plain.insert(0, "w");
    std::string unique = plain;
    while (!taken.insert(unique).second) unique = fmt::format("{}_{}", plain, ++repeats[plain] + 1);
    columns.push_back({unique, ColumnType::Double, {.title = name}});
  }
  return {"Weights", std::move(columns), {.oneRow = true}};
}

}  // namespace convoy::hepmc
