#include "csv/rows.hpp"

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>
#include <cstring>
#include <fmt/format.h>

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

/// "pixel_cells" for the table type "PixelCells".
std::string productName(const Schema& schema) {
  std::string name;
  for (const unsigned char letter : schema.name()) {
    if (std::isupper(letter) != 0 && !name.empty()) name += '_';
    name += static_cast<char>(std::tolower(letter));
  }
  return name;
}

}  // namespace

Layout::Layout(Module* owner)
    : owner(owner),
      table(owner, "table", required, "The table type to fill, such as \"Particles\""),
      columns(owner, "columns", {},
              "The file's names for the table's columns, as in { energy = \"E\" }"),
      decimal(owner, "decimal",
              {{"auto", Decimal::Auto}, {"point", Decimal::Point}, {"comma", Decimal::Comma}},
              "The decimal mark") {}

std::vector<Column> Layout::configure(
    const std::function<const Schema*(const std::string&)>& tableType) {
  const Schema* schema = nullptr;
  try {
    schema = tableType(*table);
  } catch (const Error& error) {
    table.reject(error.what());
  }
  output.emplace(owner, productName(*schema), "The rows from the file", *schema);
  std::vector<Column> inFile = schema->columns();
  for (const auto& [ours, theirs] : *columns) {
    try {
      Column& column = inFile[schema->column(ours)];
      column = {theirs, column.type};
    } catch (const Error& error) {
      columns.reject(error.what());
    }
  }
  return inFile;
}

void fillTable(const AnyTable::View& table, std::span<const Word> rows) {
  const std::size_t width = table.schema().columns().size();
  for (std::size_t column = 0; column < width; ++column) {
    table.visit(static_cast<int>(column), [&](auto* values) {
      for (int row = 0; row < table.size(); ++row)
        std::memcpy(values + row, &rows[row * width + column], sizeof *values);
    });
  }
}

Rows::Rows(std::span<const InputFile> files, std::vector<Column> wanted, Decimal decimal)
    : reader_(files), wanted_(std::move(wanted)), decimal_(decimal), row_(wanted_.size()) {}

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
    if (file.cells == nullptr || (comment && file.headerInComment)) {
      // NumPy writes its header as a comment, and so files of its that were joined have one each.
      if (readHeader(content.substr(comment ? 1 : 0))) file.headerInComment = comment;
      return false;
    }
    if (comment) return false;
  }
  file.inQuotes = !file.cells->read(line);
  if (file.inQuotes || file.cells->blank()) return false;
  try {
    readRow();
    return true;
  } catch (const Error&) {
    // Files that were joined have a header each.
    if (file.rowLine == file.line &&
        readHeader(line.substr(line.starts_with("\xEF\xBB\xBF") ? 3 : 0)))
      return false;
    throw;
  }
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
  return true;
}

void Rows::readRow() {
  File& file = *file_;
  const Cells& cells = *file.cells;
  int width = cells.size();
  while (width > file.width && cells[width - 1].empty()) --width;
  if (width != file.width) {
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
