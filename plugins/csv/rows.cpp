#include "csv/rows.hpp"

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>
#include <fmt/format.h>
#include <utility>

namespace convoy::csv {

namespace {

constexpr int mostLinesAboveHeader = 1000;

/// Where the cells have `name`, or -1; in another letter case only if none has it exactly.
int find(const Cells& cells, const std::string& name) {
  std::vector<int> exact, loose;
  for (int index = 0; index < cells.size(); ++index) {
    if (boost::iequals(cells[index], name)) (cells[index] == name ? exact : loose).push_back(index);
  }
  const std::vector<int>& places = exact.empty() ? loose : exact;
  if (places.size() > 1)
    throw Error(fmt::format("columns {} and {} are both named {}", places[0] + 1, places[1] + 1,
                            text::quoted(name)));
  return places.empty() ? -1 : places[0];
}

/// What a spreadsheet writes for a failed formula is a cell, and has to be refused as one.
bool isComment(std::string_view line) {
  constexpr std::array errors{"#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!"};
  return line.starts_with('#') &&
         std::ranges::none_of(errors, [&](const char* error) { return line.starts_with(error); });
}

/// The same in any language, such as #WERT! or #NV. A comment can begin like this too.
bool looksLikeFailedFormula(std::string_view cell) {
  return cell.ends_with('!') || cell.ends_with('?') || cell == "#NV" || cell.starts_with("#N/");
}

}  // namespace

Rows::Rows(std::span<const InputFile> files, std::vector<Column> wanted, Decimal decimal,
           Warnings& warnings)
    : reader_(files),
      wanted_(std::move(wanted)),
      decimal_(decimal),
      warnings_(warnings),
      row_(wanted_.size()) {}

Rows::Found Rows::next() {
  for (;;) {
    if (findRow()) return Found::Row;
    if (file_ && chunk_->endsFile) {
      endFile();
      return Found::EndOfFile;
    }
    if (const Next found = reader_.next(chunk_); found != Next::Event)
      return found == Next::End ? Found::End : Found::Later;
    rest_ = chunk_->text;
    if (!file_) file_.emplace(File{Numbers(decimal_)});
  }
}

bool Rows::findRow() {
  while (!rest_.empty()) {
    ++file_->line;
    if (!file_->inQuotes) file_->rowLine = file_->line;
    try {
      if (readLine(text::takeLine(rest_))) return true;
    } catch (const Error& error) {
      throw Error(where() + ": " + error.what());
    }
    if (file_->cells == nullptr && file_->line > mostLinesAboveHeader) refuseHeader();
  }
  return false;
}

std::string Rows::where() const { return fmt::format("{}:{}", chunk_->file, file_->rowLine); }

bool Rows::readLine(std::string_view line) {
  File& file = *file_;
  if (!file.inQuotes) {
    const std::string_view content = text::trimmed(line);
    if (content.empty()) return false;
    const bool comment = isComment(content);
    // NumPy writes its header as a comment, and so files of its that were joined have one each.
    // Any other keeps its leading tab, before which pandas has left the name of its index empty.
    if ((file.cells == nullptr || (comment && file.headerInComment)) &&
        readHeader(comment ? content.substr(1) : line)) {
      file.headerInComment = comment;
      return false;
    }
    if (file.cells == nullptr || (comment && !isRowAfterAll(line))) return false;
  }
  file.inQuotes = !file.cells->read(line);
  if (file.inQuotes || file.cells->blank()) return false;
  try {
    readRow();
    return true;
  } catch (const Error&) {
    // Files that were joined have a header each.
    if (file.rowLine != file.line || !readHeader(text::withoutByteOrderMark(line))) throw;
    file.headerInComment = false;
    return false;
  }
}

bool Rows::isRowAfterAll(std::string_view comment) {
  Cells cells(file_->cells->delimiter());
  if (!cells.read(comment) || widthOf(cells) != file_->width || file_->width == 1 ||
      cells[0].find(' ') != std::string_view::npos || (cells.delimiter() == ' ' && cells[0] == "#"))
    return false;
  if (looksLikeFailedFormula(cells[0]) && cells.delimiter() != ' ') return true;
  warnings_.once("#", where() +
                          " has the cells of a row, but begins with # and so is left out as a "
                          "comment; if it is a row, put its first cell in quotes");
  return false;
}

int Rows::widthOf(const Cells& cells) const {
  int width = cells.size();
  while (width > file_->width && cells[width - 1].empty()) --width;
  return width;
}

bool Rows::readHeader(std::string_view line) {
  File& file = *file_;
  std::optional<std::pair<std::unique_ptr<Cells>, std::vector<int>>> best;
  for (const char delimiter : {',', ';', '\t', ' '}) {
    auto cells = std::make_unique<Cells>(delimiter);
    // A sentence that names the columns is no header, and neither are two names that a comma joins.
    if (!cells->read(line) ||
        (delimiter == ' ' && line.find_first_of(",;:") != std::string_view::npos))
      continue;
    std::vector<int> positions;
    std::vector<std::string> missing;
    for (const Column& column : wanted_) {
      positions.push_back(find(*cells, column.name));
      if (positions.back() < 0 && !column.notes.optional)
        missing.push_back(text::quoted(column.name));
    }
    const auto matches =
        static_cast<int>(std::ssize(positions) - std::ranges::count(positions, -1));
    if (missing.empty() && matches > 0 && (!best || cells->size() > best->first->size()) &&
        (!best || delimiter != ' ')) {
      best.emplace(std::move(cells), std::move(positions));
    } else if (matches > file.nearestMatches) {
      file.nearestMatches = matches;
      file.nearestLine = file.line;
      file.nearestProblem = fmt::format(
          "the header {} has no column {}; 'columns' maps the table's names to the file's",
          text::quoted(line), fmt::join(missing, " or "));
    }
  }
  if (!best) return false;
  std::tie(file.cells, file.positions) = std::move(*best);
  for (file.width = file.cells->size(); file.width > 1 && (*file.cells)[file.width - 1].empty();)
    --file.width;
  file.hasRows = false;
  return true;
}

void Rows::readRow() {
  File& file = *file_;
  const Cells& cells = *file.cells;
  if (const int width = widthOf(cells); width != file.width) {
    const bool commas = width > file.width && cells.delimiter() == ',';
    throw Error(
        fmt::format("column {}: the row has {} cells and the header {}{}",
                    std::min(width, file.width) + 1, width, file.width,
                    commas ? "; decimal commas need quotes, or semicolons between the cells" : ""));
  }
  for (std::size_t index = 0; index < wanted_.size(); ++index) {
    const int position = file.positions[index];
    row_[index] = 0;
    try {
      if (position >= 0)
        file.numbers.read(cells[position], cells.delimiter(), wanted_[index].type, &row_[index]);
    } catch (const Error& error) {
      throw Error(
          fmt::format("column {} ({}): {}", position + 1, wanted_[index].name, error.what()));
    }
  }
  if (!std::exchange(file.hasRows, true)) warnOfAbsentColumns();
}

void Rows::warnOfAbsentColumns() {
  for (std::size_t index = 0; index < wanted_.size(); ++index) {
    if (file_->positions[index] >= 0) continue;
    const std::string& name = wanted_[index].name;
    warnings_.once(name,
                   fmt::format("{} has no column '{}', which is taken as 0", chunk_->file, name));
  }
}

void Rows::endFile() {
  if (file_->cells == nullptr) refuseHeader();
  if (file_->inQuotes) throw Error(where() + ": a quote is opened and never closed");
  file_.reset();
}

void Rows::refuseHeader() const {
  throw Error(fmt::format("{}:{}: {}", chunk_->file, file_->nearestLine, file_->nearestProblem));
}

}  // namespace convoy::csv
