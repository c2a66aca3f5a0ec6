#pragma once

#include <functional>

#include <convoy/table.hpp>

#include "csv/cells.hpp"
#include "csv/numbers.hpp"
#include "text/text_reader.hpp"

namespace convoy::csv {

/// The parameters that say which table type a file's columns fill.
struct Layout {
  explicit Layout(Module* owner);

  /// Declares the output, and returns its columns under their names in the file.
  std::vector<Column> configure(const std::function<const Schema*(const std::string&)>& tableType);

  Module* owner;
  std::optional<Output<AnyTable>> output;
  Parameter<std::string> table;
  Parameter<std::map<std::string, std::string>> columns;
  Choice<Decimal> decimal;
};

/// A row as it is read: a word for each column, in whose first bytes its value lies.
using Word = std::int64_t;

/// Fills `table` from rows that have a word for each of its columns.
void fillTable(const AnyTable::View& table, std::span<const Word> rows);

/// Finds the header of each file, and reads the wanted columns of its rows.
class Rows {
 public:
  enum class Found : std::uint8_t { Row, EndOfFile, Later, End };

  Rows(std::span<const InputFile> files, std::vector<Column> wanted, Decimal decimal);

  /// Throws `Error` with file, line and cause.
  Found next();
  std::span<const Word> row() const { return row_; }
  /// Whether the file of the last row lacks that of the wanted columns.
  bool lacks(std::size_t column) const { return file_->positions[column] < 0; }
  /// "file:line" of the last row.
  std::string where() const;
  std::optional<double> progress() const {
    return chunk_ != nullptr ? chunk_->progress : std::nullopt;
  }

 private:
  /// Returns false if the chunk has no more.
  bool findRow();
  /// Returns true if the line has ended a row.
  bool readLine(std::string_view line);
  bool readHeader(std::string_view line);
  void readRow();
  void endFile();
  [[noreturn]] void refuseHeader() const;

  struct File {
    Numbers numbers;
    std::int64_t line = 0, rowLine = 0;
    std::unique_ptr<Cells> cells{};  ///< Null until the header is found.
    std::vector<int> positions{};    ///< Of the wanted columns; -1 for one that is absent.
    int width = 0;
    bool inQuotes = false;
    bool headerInComment = false;
    // Of the lines so far, the one most like a header.
    std::int64_t nearestLine = 1;
    int nearestMatches = -1;
    std::string nearestProblem = "the file is empty";
  };

  text::TextReader reader_;
  std::vector<Column> wanted_;
  Decimal decimal_;
  std::shared_ptr<const text::Chunk> chunk_;
  std::string_view rest_;
  std::optional<File> file_;
  std::vector<Word> row_;
};

}  // namespace convoy::csv
