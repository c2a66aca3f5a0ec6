#pragma once

#include <functional>
#include <set>

#include "csv/row_parser.hpp"
#include "io/text/text_reader.hpp"

namespace convoy::csv {

/// Gives one warning on each topic, however many files deserve it.
class Warnings {
 public:
  explicit Warnings(std::function<void(const std::string&)> warn) : warn_(std::move(warn)) {}

  void once(const std::string& topic, const std::string& message) {
    if (topics_.insert(topic).second) warn_(message);
  }
  bool wasGiven(const std::string& topic) const { return topics_.contains(topic); }

 private:
  std::function<void(const std::string&)> warn_;
  std::set<std::string> topics_;
};

/// Gives the rows of files in order, with each warning and error at its place among them.
///
/// How a chunk is to be read depends on those before it. The workers parse chunks ahead all the
/// same, on the guess that the parser's state stays as it is. Where the guess proves wrong, or a
/// message needs the true line, `next` parses the chunk again.
class Rows {
 public:
  enum class Found : std::uint8_t { Row, EndOfFile, Later, End };

  Rows(std::span<const io::Address> files, Request request, Warnings& warnings,
       WorkerPool* workers);

  /// Throws `Error` with file, line and cause.
  Found next() {
    if (given_ == stop_) return advance();
    ++given_;
    return Found::Row;
  }
  std::span<const Word> row() const { return parsed_->row(indexInParsed()); }
  /// The rows that the last one is among. They never change, and so can be kept in place of a copy.
  const std::shared_ptr<const ParsedRows>& parsed() const { return parsed_; }
  std::size_t indexInParsed() const { return given_ - 1; }
  /// "file:line" of the last row.
  std::string where() const;
  std::optional<double> progress() const {
    return chunk_ != nullptr ? chunk_->progress : std::nullopt;
  }

 private:
  class Guesser;

  Found advance();
  void giveWarnings();
  void parseChunk();
  /// Returns false unless a worker has parsed the chunk just as the parser would.
  bool acceptGuess();

  std::shared_ptr<Guesser> guesser_;
  Warnings& warnings_;
  text::TextReader reader_;
  std::optional<RowParser> parser_;  ///< Set while a file is open.
  std::shared_ptr<const text::Chunk> chunk_;
  std::shared_ptr<const ParsedRows> parsed_;
  std::size_t given_ = 0;  ///< Of the parsed rows.
  std::size_t stop_ = 0;   ///< How many of them come before the next warning, if not all.
};

}  // namespace convoy::csv
