#pragma once

#include <functional>
#include <set>

#include <convoy/table.hpp>

#include "csv/cells.hpp"
#include "csv/numbers.hpp"
#include "text/text_reader.hpp"

namespace convoy::csv {

/// Gives one warning on each topic, however many files deserve it.
class Warnings {
 public:
  explicit Warnings(std::function<void(const std::string&)> warn) : warn_(std::move(warn)) {}

  void once(const std::string& topic, const std::string& message) {
    if (topics_.insert(topic).second) warn_(message);
  }

 private:
  std::function<void(const std::string&)> warn_;
  std::set<std::string> topics_;
};

/// A row as it is read: a word for each column, in whose first bytes its value lies.
using Word = std::int64_t;

/// Finds the header of each file, and reads the wanted columns of its rows.
class Rows {
 public:
  enum class Found : std::uint8_t { Row, EndOfFile, Later, End };

  Rows(std::span<const InputFile> files, std::vector<Column> wanted, Decimal decimal,
       Warnings& warnings);

  /// Throws `Error` with file, line and cause.
  Found next();
  std::span<const Word> row() const { return row_; }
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
  /// Warns if it cannot tell.
  bool isRowAfterAll(std::string_view comment);
  /// Without the empty cells past the header's last.
  int widthOf(const Cells& cells) const;
  void readRow();
  void warnOfAbsentColumns();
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
    bool hasRows = false;  ///< Below its latest header.
    // Of the lines so far, the one most like a header.
    std::int64_t nearestLine = 1;
    int nearestMatches = -1;
    std::string nearestProblem = "the file is empty";
  };

  text::TextReader reader_;
  std::vector<Column> wanted_;
  Decimal decimal_;
  Warnings& warnings_;
  std::shared_ptr<const text::Chunk> chunk_;
  std::string_view rest_;
  std::optional<File> file_;
  std::vector<Word> row_;
};

}  // namespace convoy::csv
