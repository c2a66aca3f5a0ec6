#include <algorithm>
#include <charconv>
#include <cmath>
#include <fmt/format.h>

#include "commands.hpp"
#include "compare/compare.hpp"
#include "config/job_options.hpp"
#include "report/wording.hpp"

namespace convoy::detail {

namespace {

std::optional<double> tolerance(const CommandLine& line, const std::string& flag) {
  const std::optional<std::string> text = line.flag(flag);
  if (!text) return std::nullopt;
  double value = -1;
  const char* end = text->data() + text->size();
  if (std::from_chars(text->data(), end, value).ptr != end || value < 0 || !std::isfinite(value)) {
    throw ConfigError(fmt::format("--{} must be a number of at least 0, not '{}'", flag, *text));
  }
  return value;
}

}  // namespace

int compareCommand(const CommandLine& line, Console& console) {
  line.allowOnly({"job", "against", "relative", "absolute", "unordered"});
  if (line.flag("report") || line.flag("trace"))
    throw ConfigError("'convoy compare' writes no report and no trace");
  const Tolerance allowed{tolerance(line, "relative"), tolerance(line, "absolute").value_or(0),
                          line.flag("unordered").has_value()};
  const std::string against = line.flag("against").value_or("cpu");
  std::vector<std::string> devices = JobOptions().device.words;
  devices.emplace_back(unmergedRun);
  if (std::ranges::count(devices, against) == 0)
    throw ConfigError(
        fmt::format("--against cannot be '{}'{}", against, suggestion(against, devices)));
  Job job = jobFor(line, console);
  const Verdict verdict = compareDevices(job, against, allowed);
  printResult(verdict.text);
  return verdict.agree ? 0 : 1;
}

}  // namespace convoy::detail
