#include "pieces/manifest.hpp"

#include <algorithm>
#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/split.hpp>
#include <charconv>
#include <fmt/format.h>
#include <sstream>

#include "loading/source_plugin.hpp"

namespace convoy::detail {

namespace {

/// Format 1 gave a double only a float's digits, wherever a float could hold it.
bool sameInFormat1(const std::string& was, const std::string& is) {
  const auto words = [](const std::string& line) {
    std::vector<std::string> all;
    return boost::split(all, line, boost::is_any_of(" ,[]"));
  };
  return std::ranges::equal(
      words(was), words(is), [](const std::string& old, const std::string& word) {
        double number = 0;
        const char* end = word.data() + word.size();
        if (old == word || std::from_chars(word.data(), end, number).ptr != end) return old == word;
        const auto narrow = static_cast<float>(number);
        return narrow == number && old == fmt::format("{}", narrow);
      });
}

/// A key that a module has gained since the job began is an empty list or table, or else is not
/// written.
bool isKeyOfALaterRelease(const std::string& is, const std::string& was) {
  return (is.ends_with(" = []") || is.ends_with(" = {}")) &&
         !was.starts_with(is.substr(0, is.size() - 2));
}

}  // namespace

std::optional<std::pair<std::string, std::string>> findDifference(std::istream& earlier,
                                                                  const std::string& present,
                                                                  bool comparesPlugins) {
  std::istringstream lines(present);
  for (bool format1 = false; earlier || lines;) {
    std::string was, is;
    std::getline(earlier, was);
    std::getline(lines, is);
    while (isKeyOfALaterRelease(is, was)) std::getline(lines, is);
    if (!comparesPlugins && was.starts_with("from ") && is.starts_with("from ")) continue;
    if (was == "convoy pieces, format 1") {
      format1 = true;
    } else if (was != is && !(format1 && sameInFormat1(was, is))) {
      return {{was, is}};
    }
  }
  return std::nullopt;
}

std::string manifestOf(Pipeline& pipeline, int format) {
  const JobOptions& options = pipeline.options();
  const JobOptions::Share shard = options.shard.value();
  const auto orNone = [](const auto& value) { return value ? std::to_string(*value) : "none"; };
  std::string text = fmt::format(
      "{}{}\nseed = {}\nskip_events = {}\nmax_events = {}\npiece_events = "
      "{}\nshard = {}/{}\n",
      manifestLead, format, *options.seed, *options.skipEvents, orNone(*options.maxEvents),
      orNone(*options.pieceEvents), shard.index, shard.count);
  for (const ConfiguredModule* instance : pipeline.modules()) {
    if (instance->implied) continue;
    text += fmt::format("{}from {}\n", instance->resolved,
                        identityOf(pipeline.registry().module(instance->type->name).origin));
  }
  return text;
}

}  // namespace convoy::detail
