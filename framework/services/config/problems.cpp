#include "config/problems.hpp"

#include <algorithm>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <convoy/services/url_reader.hpp>

namespace convoy::detail {

void Problems::throwIfAny() const {
  if (found_.empty()) return;
  auto sorted = found_;
  std::ranges::stable_sort(sorted, {}, [](const auto& problem) {
    return std::tie(problem.first.file, problem.first.line);
  });
  std::vector<std::string> lines;
  if (sorted.size() > 1) lines.push_back(fmt::format("{} mistakes in the config", sorted.size()));
  for (const auto& [where, message] : sorted) {
    if (where.file.empty()) {
      lines.push_back("command line: " + message);
    } else if (where.line == 0) {
      lines.push_back(fmt::format("{}: {}", where.file, message));
    } else {
      lines.push_back(fmt::format("{}:{}: {}", where.file, where.line, message));
    }
  }
  throw ConfigError(withoutSecrets(fmt::format("{}", fmt::join(lines, "\n  "))));
}

}  // namespace convoy::detail
