#pragma once

#include <map>

#include "csv/cells.hpp"
#include "csv/header.hpp"
#include "csv/numbers.hpp"
#include "io/text/chunk.hpp"

namespace convoy::csv {

/// A row as it is read: a word for each used column, in whose first bytes its value lies.
using Word = std::int64_t;

/// What is to be read from a file.
struct Request {
  std::vector<Column> columns;  ///< The header must name them all, unless they are optional.
  std::vector<bool> used;       ///< For each column, whether its cells are converted.
  Decimal decimal;
  std::vector<std::string> header{};  ///< The names of the cells, for a file that has no header.
  /// For optional columns whose absence needs no warning: the value that each then has.
  std::map<std::size_t, Word> defaults{};
};

/// The rows that end in one chunk of text.
struct ParsedRows {
  struct Warning {
    std::size_t rowsBefore;
    std::string topic, message;
  };

  std::size_t size() const { return lines.size(); }
  std::span<const Word> row(std::size_t index) const {
    return {words.data() + index * width, width};
  }

  std::size_t width = 0;
  std::vector<Word> words;
  std::vector<std::int32_t> lines;   ///< Where each row begins, from the chunk's first line.
  std::vector<Warning> warnings;     ///< The first of each topic.
  std::optional<std::string> error;  ///< What follows the rows, with file, line and cause.
};

/// Finds the header of one file, and reads the rows of its chunks in turn.
class RowParser {
 public:
  /// All that the parser carries from one row to the next.
  struct State {
    Header header;
    bool headerInComment;
    bool hasRows;  ///< Below the header.
    Decimal mark;

    bool operator==(const State&) const = default;
  };

  /// Starts at the top of a file. `request` must outlive the parser.
  explicit RowParser(const Request& request);
  /// Goes on from where another parser had this state.
  RowParser(const Request& request, const State& state);

  /// Overwrites all of `parsed`. If that has an error, the parser is of no more use.
  void parse(const text::Chunk& chunk, ParsedRows& parsed);
  /// Not set above the header, nor inside quotes.
  std::optional<State> state() const;

 private:
  void readLines();
  void readLine(std::string_view line);
  bool readHeader(std::string_view line, bool inComment);
  /// Takes the names of the request as the header above this line, whose cells show the delimiter.
  void assumeHeader(std::string_view line);
  void setHeader(const Header& header, bool inComment);
  /// Warns if it cannot tell.
  bool isRowAfterAll(std::string_view comment);
  /// Without the empty cells past the header's last.
  int widthOf(const Cells& cells) const;
  void readRow();
  /// If no cell is used, a header passes for a row. This tries one cell to tell them apart.
  bool mayBeHeader();
  void keepRow();
  void warnOfAbsentColumns();
  void warn(const std::string& topic, const std::string& message);
  /// "file:line" of the present row.
  std::string where() const;

  const Request& request_;
  Numbers numbers_;
  HeaderSearch search_;
  Header header_;
  std::optional<Cells> cells_;  ///< Not set until the header is found.
  bool headerInComment_ = false;
  bool hasRows_ = false;
  bool convertsCells_ = false;  ///< The header has a column that is used.
  bool inQuotes_ = false;
  std::int64_t line_ = 0, rowLine_ = 0;
  std::vector<Word> row_;
  // These are valid during `parse`.
  const text::Chunk* chunk_ = nullptr;
  ParsedRows* parsed_ = nullptr;
};

}  // namespace convoy::csv
