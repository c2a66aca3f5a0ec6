#include "csv/rows.hpp"

#include <algorithm>
#include <fmt/format.h>

namespace convoy::csv {

namespace {

/// A chunk as a worker has parsed it, without an error and up to the end of a row.
struct Guess {
  std::optional<RowParser::State> before;  ///< Not set for the top of a file.
  RowParser::State after;
  std::shared_ptr<const ParsedRows> rows;
};

}  // namespace

/// What the workers share with `Rows`, which they may outlive.
class Rows::Guesser {
 public:
  explicit Guesser(Request wanted) : request(std::move(wanted)) {}

  /// One worker gains nothing by a guess, and loses by a wrong one.
  static text::Prepare preparation(const std::shared_ptr<Guesser>& self, WorkerPool* workers) {
    if (workers == nullptr || workers->threads() == 1) return {};
    return [self](text::Chunk& chunk) { self->guess(chunk); };
  }

  /// Sets the state that workers assume at a chunk's start. Returns whether that has changed.
  bool expect(const RowParser::State& state) {
    const std::scoped_lock lock(mutex_);
    return std::exchange(expected_, state) != state;
  }

  const Request request;
  const io::Pool<ParsedRows> buffers;

 private:
  void guess(text::Chunk& chunk) const {
    std::optional<RowParser::State> before;
    if (!chunk.beginsFile) {
      const std::scoped_lock lock(mutex_);
      if (!expected_) return;
      before = expected_;
    }
    if (const auto* earlier = std::any_cast<Guess>(&chunk.prepared);
        earlier != nullptr && earlier->before == before)
      return;
    RowParser parser = before ? RowParser(request, *before) : RowParser(request);
    const std::shared_ptr<ParsedRows> rows = buffers.take();
    parser.parse(chunk, *rows);
    if (const auto after = parser.state(); after && !rows->error)
      chunk.prepared = Guess{before, *after, rows};
  }

  mutable std::mutex mutex_;
  std::optional<RowParser::State> expected_;
};

Rows::Rows(std::span<const io::Address> files, Request request, Warnings& warnings,
           WorkerPool* workers)
    : guesser_(std::make_shared<Guesser>(std::move(request))),
      warnings_(warnings),
      reader_(files, workers, Guesser::preparation(guesser_, workers)) {}

std::string Rows::where() const {
  return fmt::format("{}:{}", chunk_->file, chunk_->firstLine + parsed_->lines[indexInParsed()]);
}

Rows::Found Rows::advance() {
  for (;;) {
    if (parser_) {
      giveWarnings();
      if (given_ < stop_) {
        ++given_;
        return Found::Row;
      }
      if (parsed_->error) throw Error(*parsed_->error);
      if (chunk_->endsFile) {
        parser_.reset();
        return Found::EndOfFile;
      }
    }
    if (const Next found = reader_.next(chunk_); found != Next::Event)
      return found == Next::End ? Found::End : Found::Later;
    parseChunk();
  }
}

void Rows::giveWarnings() {
  stop_ = parsed_->size();
  for (const ParsedRows::Warning& warning : parsed_->warnings) {
    if (warning.rowsBefore > given_) {
      stop_ = warning.rowsBefore;
      return;
    }
    warnings_.once(warning.topic, warning.message);
  }
}

void Rows::parseChunk() {
  given_ = stop_ = 0;
  parsed_.reset();
  if (!parser_) parser_.emplace(guesser_->request);
  if (!acceptGuess()) {
    const std::shared_ptr<ParsedRows> rows = guesser_->buffers.take();
    parser_->parse(*chunk_, *rows);
    parsed_ = rows;
  }
  if (const auto state = parser_->state(); state && guesser_->expect(*state))
    reader_.prepareAgain();
}

bool Rows::acceptGuess() {
  const auto* guess = std::any_cast<Guess>(&chunk_->prepared);
  const auto isNew = [this](const ParsedRows::Warning& warning) {
    return !warnings_.wasGiven(warning.topic);
  };
  if (guess == nullptr || guess->before != parser_->state() ||
      std::ranges::any_of(guess->rows->warnings, isNew))
    return false;
  parser_.emplace(guesser_->request, guess->after);
  parsed_ = guess->rows;
  return true;
}

}  // namespace convoy::csv
