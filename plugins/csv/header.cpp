#include "csv/header.hpp"

#include <algorithm>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <convoy/error.hpp>

#include "csv/cells.hpp"
#include "io/text/chunk.hpp"

namespace convoy::csv {

namespace {

/// As "Pdg Id" is for "pdg_id".
bool isSpellingOf(std::string_view cell, std::string_view name) {
  const auto plain = [](unsigned char letter) {
    return letter == ' ' || letter == '-' ? '_' : std::tolower(letter);
  };
  return std::ranges::equal(cell, name, {}, plain, plain);
}

/// Where the cells have `name`, or -1; in another spelling only if none has it exactly.
template <class Names>
int find(const Names& cells, const std::string& name) {
  std::vector<int> exact, loose;
  for (int index = 0; index < std::ssize(cells); ++index) {
    if (isSpellingOf(cells[index], name)) (cells[index] == name ? exact : loose).push_back(index);
  }
  const std::vector<int>& places = exact.empty() ? loose : exact;
  if (places.size() > 1)
    throw Error(fmt::format("columns {} and {} are both named {}", places[0] + 1, places[1] + 1,
                            text::quoted(name)));
  return places.empty() ? -1 : places[0];
}

int widthOfHeader(const Cells& cells) {
  int width = cells.size();
  while (width > 1 && cells[width - 1].empty()) --width;
  return width;
}

bool looksLikeData(std::string_view line) {
  return line.find_first_not_of("0123456789+-.eE,; \t\"") == std::string_view::npos &&
         line.find_first_of("0123456789") != std::string_view::npos;
}

}  // namespace

std::vector<int> positionsIn(const std::vector<std::string>& names,
                             std::span<const Column> wanted) {
  std::vector<int> positions;
  for (const Column& column : wanted) {
    positions.push_back(find(names, column.name));
    if (positions.back() < 0 && !column.notes.optional)
      throw Error(fmt::format("'header' has no column {}", text::quoted(column.name)));
  }
  return positions;
}

std::optional<Header> HeaderSearch::read(std::string_view line, std::int64_t lineNumber,
                                         std::span<const Column> wanted) {
  std::optional<Header> best;
  int mostCells = -1;
  for (const char delimiter : {',', ';', '\t', ' '}) {
    Cells cells(delimiter);
    // A sentence that names the columns is no header, and neither are two names that a comma joins.
    if (!cells.read(line) ||
        (delimiter == ' ' && line.find_first_of(",;:") != std::string_view::npos))
      continue;
    std::vector<int> positions;
    std::vector<std::string> missing;
    for (const Column& column : wanted) {
      positions.push_back(find(cells, column.name));
      if (positions.back() < 0 && !column.notes.optional)
        missing.push_back(text::quoted(column.name));
    }
    const auto matches =
        static_cast<int>(std::ssize(positions) - std::ranges::count(positions, -1));
    if (missing.empty() && matches > 0 && cells.size() > mostCells && (!best || delimiter != ' ')) {
      best = {delimiter, std::move(positions), widthOfHeader(cells)};
      mostCells = cells.size();
    } else if (matches > nearestMatches_) {
      nearestMatches_ = matches;
      nearestLine_ = lineNumber;
      nearestProblem_ = looksLikeData(line) ? "the file seems to have no header; name its columns "
                                              "in order, as in header = [\"px\", \"py\"]"
                                            : fmt::format(
                                                  "the header {} has no column {}; 'columns' maps "
                                                  "the table's names to the file's",
                                                  text::quoted(line), fmt::join(missing, " or "));
    }
  }
  return best;
}

void HeaderSearch::refuse(const std::string& file) const {
  throw Error(fmt::format("{}:{}: {}", file, nearestLine_, nearestProblem_));
}

}  // namespace convoy::csv
