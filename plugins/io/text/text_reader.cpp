#include "io/text/text_reader.hpp"

#include <algorithm>

namespace convoy::text {

TextReader::TextReader(std::span<const io::Address> files, WorkerPool* workers, Prepare prepare)
    : workers_(workers),
      prepare_(std::move(prepare)),
      files_(files.size()),
      threads_(std::in_place, files, workerCount(), buffers_) {}

TextReader::TextReader(const Slice& slice, WorkerPool* workers, Prepare prepare)
    : workers_(workers),
      prepare_(std::move(prepare)),
      blocks_({slice, slice.begin(), 0}),
      linesAbove_(io::defer([slice] { return slice.file->linesBefore(slice.begin()); })) {}

Next TextReader::next(std::shared_ptr<const Chunk>& chunk) {
  if (failed_ != nullptr) {
    const std::string_view text = failed_->text;
    throw Error(failed_->locate(text.data() + text.size()) + ": " + *failed_->error);
  }
  if (const Next found = readAhead(); ahead_.empty()) return found;
  const std::shared_ptr<Chunk> loaded = ahead_.front().task->get();
  ahead_.pop_front();
  if (loaded->beginsFile) line_ = 1;
  loaded->firstLine = std::exchange(line_, line_ + loaded->lines);
  loaded->linesAbove = linesAbove_;
  if (loaded->error) failed_ = loaded;
  chunk = loaded;
  return Next::Event;
}

void TextReader::prepareAgain() {
  for (Ahead& ahead : ahead_) {
    if (std::exchange(ahead.repeated, true)) continue;
    ahead.task = io::defer([first = ahead.task, prepare = prepare_] {
      prepare(*first->get());
      return first->get();
    });
    io::offer(*workers_, ahead.task);
  }
}

Next TextReader::readAhead() {
  using namespace std::chrono_literals;
  // A single worker would only load now what it must load later, when it has left the cache.
  const std::size_t wanted = workerCount() > 1 ? 2 * workerCount() : 1;
  while (ahead_.size() < wanted) {
    if (blocks_) {
      if (blocks_->pastSlice && !ahead_.empty()) break;
      startBlock();
      continue;
    }
    ReadingThreads::Item item;
    const Next found = threads_ ? threads_->next(item, ahead_.empty() ? 5ms : 0ms) : Next::End;
    if (found != Next::Event) return found;
    if (const auto* unread = std::get_if<ReadingThreads::Unread>(&item)) {
      blocks_ = {{unread->file}, 0, unread->index};
    } else {
      start([chunk = std::get<Chunk>(std::move(item))] { return chunk; });
    }
  }
  return Next::Event;
}

void TextReader::startBlock() {
  const Slice& slice = blocks_->slice;
  const std::int64_t begin = blocks_->offset, size = slice.file->size();
  const std::int64_t end =
      std::min(begin + PlainFile::blockBytes, blocks_->pastSlice ? size : slice.end());
  const bool endsSlice = end >= slice.end();
  const double share = endsSlice ? 1
                                 : static_cast<double>(end - slice.begin()) /
                                       static_cast<double>(slice.end() - slice.begin());
  const double progress =
      (static_cast<double>(blocks_->fileIndex) + share) / static_cast<double>(files_);
  start([=, file = slice.file, buffers = buffers_, sliced = slice.count > 1] {
    Chunk chunk = file->load(begin, end, buffers.take());
    chunk.endsSlice = sliced && endsSlice;
    chunk.progress = progress;
    return chunk;
  });
  blocks_->offset = end;
  blocks_->pastSlice = endsSlice;
  if (end == size) blocks_.reset();
}

void TextReader::start(std::function<Chunk()> load) {
  const Task task = io::defer([load = std::move(load), prepare = prepare_] {
    auto chunk = std::make_shared<Chunk>(load());
    chunk->lines = countLines(chunk->text);
    if (prepare) prepare(*chunk);
    return chunk;
  });
  // The first in line is about to be needed, so a worker could only make the caller wait for it.
  if (!ahead_.empty()) io::offer(*workers_, task);
  ahead_.push_back({task});
}

}  // namespace convoy::text
