#pragma once

#include <convoy/batch.hpp>

#include "io/text/reading_threads.hpp"

namespace convoy::text {

/// A format's own work on a chunk, whose result goes into `Chunk::prepared`. It runs on any thread,
/// before the chunk's `firstLine` is known, and maybe after the reader is gone; so it owns all that
/// it uses.
using Prepare = std::function<void(Chunk&)>;

/// Gives the text of files in order. The workers load and prepare chunks ahead of their use;
/// without workers, `next` does that itself.
class TextReader {
 public:
  TextReader(std::span<const io::Address> files, WorkerPool* workers, Prepare prepare);
  /// Gives the lines that begin in the slice. Those after it follow, but are not loaded ahead.
  TextReader(const Slice& slice, WorkerPool* workers, Prepare prepare);

  /// `Next::Event` if it has set `chunk`. Throws `Error`, with file and line, where reading failed.
  Next next(std::shared_ptr<const Chunk>& chunk);
  /// Has the chunks that are ahead prepared a second time, but none a third.
  void prepareAgain();

 private:
  using Task = io::SharedWork<std::shared_ptr<Chunk>>;
  struct Ahead {
    Task task;
    bool repeated = false;
  };
  /// A plain file that has blocks left.
  struct Blocks {
    Slice slice;
    std::int64_t offset;
    std::size_t fileIndex;
    bool pastSlice = false;
  };

  int workerCount() const { return workers_ != nullptr ? workers_->threads() : 1; }
  /// Returns why it could not start as many tasks as it should, or else `Next::Event`.
  Next readAhead();
  void startBlock();
  void start(std::function<Chunk()> load);

  WorkerPool* workers_;
  Prepare prepare_;
  std::size_t files_ = 1;
  io::Pool<std::string> buffers_;
  std::optional<ReadingThreads> threads_;
  std::optional<Blocks> blocks_;
  std::deque<Ahead> ahead_;
  std::int64_t line_ = 1;
  io::SharedWork<std::int64_t> linesAbove_;
  std::shared_ptr<const Chunk> failed_;  ///< Its lines have been given, and its error comes next.
};

}  // namespace convoy::text
