#include "compare/verdict.hpp"

#include <algorithm>
#include <fmt/format.h>
#include <fmt/ranges.h>

namespace convoy::detail {

namespace {

std::string tabulate(const std::deque<Watched>& watched) {
  std::vector<std::array<std::string, 4>> lines{
      {"column", "largest difference", "relative", "outside tolerance"}};
  for (const auto& [name, module, check] : watched) {
    if (const bool filter = check.columns.empty(); filter || check.unmatched > 0) {
      lines.push_back({name + (filter ? " (decision)" : " (rows)"), "-", "-",
                       fmt::format("{} events", check.unmatched)});
    }
    for (std::size_t index = 0; index < check.columns.size() && check.compared > 0; ++index) {
      const TableCheck::ColumnResult& column = check.columns[index];
      lines.push_back({name + "." + check.schema().columns()[index].name,
                       fmt::format("{:.3g}", column.largest),
                       fmt::format("{:.3g}", column.largestShare), std::to_string(column.outside)});
    }
  }
  std::size_t width = 0;
  for (const auto& cells : lines) width = std::max(width, cells[0].size());
  std::string text;
  for (const auto& [column, largest, share, outside] : lines)
    text += fmt::format("{:<{}} {:>20} {:>12} {:>20}\n", column, width, largest, share, outside);
  return text;
}

std::string listOmissions(const std::deque<Watched>& watched,
                          const std::vector<std::string>& others) {
  std::vector<std::string> unmade;
  for (const auto& [name, module, check] : watched) {
    if (!check.columns.empty() && check.compared + check.unmatched == 0) unmade.push_back(name);
  }
  std::string text;
  if (!unmade.empty())
    text += fmt::format("Not compared, since no event made them: {}\n", fmt::join(unmade, ", "));
  if (!others.empty())
    text += fmt::format("Not compared, since they are not tables: {}\n", fmt::join(others, ", "));
  return text;
}

/// An event that fails is missing from every table, so its failure comes before their divergence.
std::optional<TableCheck::Divergence> firstDivergence(const std::array<Report, 2>& runs,
                                                      const std::deque<Watched>& watched) {
  std::optional<TableCheck::Divergence> first;
  const auto consider = [&](std::int64_t position, std::int64_t number, std::string what) {
    if (!first || position < first->position) first = {position, number, std::move(what)};
  };
  for (const std::size_t run : {0, 1}) {
    for (const Report::Skipped& event : runs.at(run).skipped) {
      if (std::ranges::binary_search(runs.at(1 - run).skipped, event.position, {},
                                     &Report::Skipped::position))
        continue;
      consider(event.position, event.number,
               fmt::format("module '{}': it failed only in the {} run: {}", event.module,
                           run == 0 ? "first" : "second", event.message));
    }
  }
  for (const auto& [name, module, check] : watched) {
    if (!check.first) continue;
    consider(check.first->position, check.first->number,
             fmt::format("{}: {}{}", module, check.columns.empty() ? "" : name + ": ",
                         check.first->what));
  }
  return first;
}

}  // namespace

Verdict judge(const std::array<Report, 2>& runs, const std::deque<Watched>& watched,
              const std::vector<std::string>& others) {
  const std::string text =
      fmt::format("{} events on {} against {}\n\n{}\n{}", runs[1].read, runs[0].cards[0].name,
                  runs[1].cards[0].name, tabulate(watched), listOmissions(watched, others));
  if (const auto first = firstDivergence(runs, watched)) {
    return {
        false,
        text + fmt::format("The runs first diverge in event {} (position {} of the input), in {}\n",
                           first->number, first->position, first->what)};
  }
  const std::int64_t failed = std::ssize(runs[1].skipped);
  if (failed == runs[1].read) return {false, text + "No event was compared.\n"};
  return {true,
          text + "All tables agree" +
              (failed > 0 ? fmt::format(", but {} events failed in both runs.\n", failed) : ".\n")};
}

}  // namespace convoy::detail
