#include "csv/row_parser.hpp"

#include <algorithm>
#include <array>
#include <fmt/format.h>
#include <utility>

#include <convoy/error.hpp>

#include "io/text/shrink.hpp"

namespace convoy::csv {

namespace {

constexpr int mostLinesAboveHeader = 1000;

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

RowParser::RowParser(const Request& request)
    : request_(request),
      numbers_(request.decimal, request.decimal),
      row_(std::ranges::count(request.used, true)) {}

RowParser::RowParser(const Request& request, const State& state) : RowParser(request) {
  numbers_ = Numbers(request.decimal, state.mark);
  setHeader(state.header, state.headerInComment);
  hasRows_ = state.hasRows;
}

std::optional<RowParser::State> RowParser::state() const {
  if (!cells_ || inQuotes_) return std::nullopt;
  return State{header_, headerInComment_, hasRows_, numbers_.mark()};
}

void RowParser::parse(const text::Chunk& chunk, ParsedRows& parsed) {
  chunk_ = &chunk;
  parsed_ = &parsed;
  parsed.width = row_.size();
  parsed.words.clear();
  parsed.lines.clear();
  parsed.warnings.clear();
  parsed.error.reset();
  try {
    readLines();
  } catch (const Error& error) {
    parsed.error = error.what();
  }
  text::shrinkIfOversized(parsed.words);
  text::shrinkIfOversized(parsed.lines);
}

void RowParser::readLines() {
  line_ = chunk_->firstLine;
  for (std::string_view rest = chunk_->text; !rest.empty(); ++line_) {
    if (!inQuotes_) rowLine_ = line_;
    try {
      readLine(text::takeLine(rest));
    } catch (const Error& error) {
      throw Error(where() + ": " + error.what());
    }
    if (!cells_ && line_ > mostLinesAboveHeader) search_.refuse(chunk_->file);
  }
  if (!chunk_->endsFile) return;
  if (!cells_) search_.refuse(chunk_->file);
  if (inQuotes_) throw Error(where() + ": a quote is opened and never closed");
}

std::string RowParser::where() const { return fmt::format("{}:{}", chunk_->file, rowLine_); }

void RowParser::readLine(std::string_view line) {
  if (!inQuotes_) {
    const std::string_view content = text::trimmed(line);
    if (content.empty()) return;
    const bool comment = isComment(content);
    // NumPy writes its header as a comment, and so files of its that were joined have one each.
    // Any other keeps its leading tab, before which pandas has left the name of its index empty.
    if ((!cells_ || (comment && headerInComment_)) &&
        readHeader(comment ? content.substr(1) : line, comment))
      return;
    if (!cells_ && !comment && !request_.header.empty()) assumeHeader(line);
    if (!cells_ || (comment && !isRowAfterAll(line))) return;
  }
  inQuotes_ = !cells_->read(line);
  if (inQuotes_ || cells_->blank()) return;
  // Files that were joined have a header each, which shows itself by not being numbers.
  const auto readLaterHeader = [&] {
    return rowLine_ == line_ && readHeader(text::withoutByteOrderMark(line), false);
  };
  try {
    readRow();
  } catch (const Error&) {
    if (readLaterHeader()) return;
    throw;
  }
  if (!mayBeHeader() || !readLaterHeader()) keepRow();
}

bool RowParser::isRowAfterAll(std::string_view comment) {
  Cells cells(header_.delimiter);
  if (!cells.read(comment) || widthOf(cells) != header_.width || header_.width == 1 ||
      cells[0].find(' ') != std::string_view::npos || (cells.delimiter() == ' ' && cells[0] == "#"))
    return false;
  if (looksLikeFailedFormula(cells[0]) && cells.delimiter() != ' ') return true;
  throw Error(
      "the line has the cells of a row, but begins with # as a comment does. If it is a "
      "row, put its first cell in quotes; if not, put a space after the #");
}

int RowParser::widthOf(const Cells& cells) const {
  int width = cells.size();
  while (width > header_.width && cells[width - 1].empty()) --width;
  return width;
}

bool RowParser::readHeader(std::string_view line, bool inComment) {
  const std::optional<Header> header = search_.read(line, line_, request_.columns);
  if (header) setHeader(*header, inComment);
  return header.has_value();
}

void RowParser::assumeHeader(std::string_view line) {
  const std::vector<std::string>& names = request_.header;
  header_.width = static_cast<int>(names.size());
  const std::optional<char> delimiter =
      findDelimiter(line, [this](const Cells& cells) { return widthOf(cells) == header_.width; });
  if (!delimiter) {
    throw Error(fmt::format("the row {} has not the {} cells that 'header' names",
                            text::quoted(line), names.size()));
  }
  setHeader({*delimiter, positionsIn(names, request_.columns), header_.width}, false);
}

void RowParser::setHeader(const Header& header, bool inComment) {
  header_ = header;
  headerInComment_ = inComment;
  hasRows_ = false;
  cells_.emplace(header.delimiter);
  convertsCells_ = false;
  for (std::size_t index = 0; index < header.positions.size(); ++index)
    convertsCells_ |= header.positions[index] >= 0 && request_.used[index];
}

void RowParser::readRow() {
  const Cells& cells = *cells_;
  if (const int width = widthOf(cells); width != header_.width) {
    const bool commas = width > header_.width && cells.delimiter() == ',';
    throw Error(
        fmt::format("column {}: the row has {} cells and the header {}{}",
                    std::min(width, header_.width) + 1, width, header_.width,
                    commas ? "; decimal commas need quotes, or semicolons between the cells" : ""));
  }
  Word* word = row_.data();
  for (std::size_t index = 0; index < request_.columns.size(); ++index) {
    const int position = header_.positions[index];
    const Column& column = request_.columns[index];
    if (!request_.used[index]) {
      if (position >= 0) numbers_.learnMark(cells[position], cells.delimiter(), column.type);
      continue;
    }
    *word = position < 0 && request_.defaults.contains(index) ? request_.defaults.at(index) : 0;
    try {
      if (position >= 0) numbers_.read(cells[position], cells.delimiter(), column.type, word);
    } catch (const Error& error) {
      throw Error(fmt::format("column {} ({}): {}", position + 1, column.name, error.what()));
    }
    ++word;
  }
}

bool RowParser::mayBeHeader() {
  if (convertsCells_) return false;
  const auto position = std::ranges::find_if(header_.positions, [](int at) { return at >= 0; });
  return !numbers_.tryRead((*cells_)[*position], header_.delimiter,
                           request_.columns[position - header_.positions.begin()].type);
}

void RowParser::keepRow() {
  if (!std::exchange(hasRows_, true)) warnOfAbsentColumns();
  parsed_->words.insert(parsed_->words.end(), row_.begin(), row_.end());
  parsed_->lines.push_back(static_cast<std::int32_t>(rowLine_ - chunk_->firstLine));
}

void RowParser::warnOfAbsentColumns() {
  for (std::size_t index = 0; index < request_.columns.size(); ++index) {
    if (header_.positions[index] >= 0 || request_.defaults.contains(index)) continue;
    const std::string& name = request_.columns[index].name;
    warn(name, fmt::format("{} has no column '{}', which is taken as 0", chunk_->file, name));
  }
}

void RowParser::warn(const std::string& topic, const std::string& message) {
  if (std::ranges::count(parsed_->warnings, topic, &ParsedRows::Warning::topic) == 0)
    parsed_->warnings.push_back({parsed_->size(), topic, message});
}

}  // namespace convoy::csv
