#include "config/job_options.hpp"

#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <charconv>
#include <fmt/format.h>
#include <utility>

#include "config/problems.hpp"

namespace convoy::detail {

JobOptions::Amount::Amount(Declarations* owner, std::string name, std::string description,
                           Parser parse)
    : ParameterSpec(owner, std::move(name), std::move(description)), parse_(parse) {
  byDefault = Items{{.text = "auto"}};
  takesNumbersAsText = true;
}

void JobOptions::Amount::assign(const Items& items) {
  value_ = items[0].text == "auto" ? std::nullopt : std::optional(parse_(items[0].text));
}

JobOptions::ShareKey::ShareKey(Declarations* owner, std::string name, std::string description)
    : ParameterSpec(owner, std::move(name), std::move(description)) {
  byDefault = Items{};
}

void JobOptions::ShareKey::assign(const Items& items) {
  const std::string& text = items[0].text;
  const char* end = text.data() + text.size();
  Share& share = share_.emplace(Share{-1, 0});
  const char* slash = std::from_chars(text.data(), end, share.index).ptr;
  if (*slash != '/' || std::from_chars(slash + 1, end, share.count).ptr != end || share.index < 0 ||
      share.index >= share.count) {
    throw Error(fmt::format("must be I/N with I from 0 to N - 1, such as 0/10, not '{}'", text));
  }
}

void JobOptions::checkPart(std::size_t parts) const {
  if (*part && std::cmp_greater_equal(**part, parts))
    throw ConfigError(fmt::format("there is no part {}; the input has {}", **part, parts));
}

std::string JobOptions::describeTooManyErrors() const {
  return fmt::format("more than {} events have failed, which is max_errors", *maxErrors);
}

std::int64_t JobOptions::parseBatch(const std::string& text) {
  std::int64_t events = 0;
  const char* end = text.data() + text.size();
  if (std::from_chars(text.data(), end, events).ptr != end || events < 1 || events > maxBatch) {
    throw Error(
        fmt::format("must be auto or a whole number from 1 to {}, not '{}'", maxBatch, text));
  }
  return events;
}

std::int64_t JobOptions::parseBytes(const std::string& text) {
  const std::map<std::string, double> units{
      {"", 1},         {"b", 1},        {"kb", 1e3},     {"mb", 1e6},    {"gb", 1e9},
      {"tb", 1e12},    {"k", 0x1p10},   {"m", 0x1p20},   {"g", 0x1p30},  {"t", 0x1p40},
      {"kib", 0x1p10}, {"mib", 0x1p20}, {"gib", 0x1p30}, {"tib", 0x1p40}};
  double number = 0;
  const char* rest = std::from_chars(text.data(), text.data() + text.size(), number).ptr;
  const auto unit = units.find(boost::to_lower_copy(boost::trim_copy(std::string(rest))));
  const double bytes = unit != units.end() ? number * unit->second : 0;
  if (bytes >= 0x1p16 && bytes <= 0x1p50) return static_cast<std::int64_t>(bytes);
  throw Error(fmt::format(
      "must be auto or a size from 64KiB to 1024TiB, such as 500MB or 4GiB, not '{}'", text));
}

}  // namespace convoy::detail
