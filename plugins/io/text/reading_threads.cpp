#include "io/text/reading_threads.hpp"

#include <algorithm>

#include "io/limits.hpp"
#include "io/text/byte_reader.hpp"
#include "io/text/shrink.hpp"

namespace convoy::text {

namespace {

/// The file that is being taken from may always be this far ahead.
constexpr std::size_t leastItemsAhead = 8;
/// A file may be this much further ahead for each thread that is left for the files after it.
constexpr std::size_t bytesForAThread = 24 << 20;
constexpr std::size_t mostThreads = 8;

std::size_t bytesOf(const ReadingThreads::Item& item) {
  const auto* chunk = std::get_if<Chunk>(&item);
  return chunk != nullptr ? chunk->text.size() : 0;
}

}  // namespace

ReadingThreads::ReadingThreads(std::span<const io::Address> files, int workers,
                               io::Pool<std::string> buffers)
    : files_(files.begin(), files.end()),
      buffers_(std::move(buffers)),
      threadCount_(
          std::min({static_cast<std::size_t>(workers) / 2 + 1, mostThreads, files_.size()})),
      mostFilesAhead_(leastItemsAhead + workers) {
  while (threads_.size() < threadCount_) threads_.emplace_back([this] { readFiles(); });
}

ReadingThreads::~ReadingThreads() {
  const std::scoped_lock lock(mutex_);
  cancelled_ = true;
  taken_.notify_all();
}

bool ReadingThreads::findItem() {
  while (!queues_.empty() && queues_.front().ended && queues_.front().items.empty()) {
    queues_.pop_front();
    ++first_;
    taken_.notify_all();
  }
  return first_ == files_.size() || (!queues_.empty() && !queues_.front().items.empty());
}

Next ReadingThreads::next(Item& item, std::chrono::milliseconds patience) {
  std::unique_lock lock(mutex_);
  // Even a wait of no time costs a system call.
  if (patience.count() > 0) sent_.wait_for(lock, patience, [this] { return findItem(); });
  if (!findItem()) return Next::Later;
  if (first_ == files_.size()) return Next::End;
  Queue& queue = queues_.front();
  item = std::move(queue.items.front());
  queue.items.pop_front();
  queue.bytes -= bytesOf(item);
  // To wake the threads for each item would slow the one thread that takes them.
  if (++itemsTaken_ % (leastItemsAhead / 2) == 0 || queue.items.empty()) taken_.notify_all();
  return Next::Event;
}

std::optional<std::size_t> ReadingThreads::beginFile() {
  std::unique_lock lock(mutex_);
  const auto index = [this] { return first_ + queues_.size(); };
  const auto isOver = [&] { return cancelled_ || index() == files_.size(); };
  // A pipe is not opened early, since the same one may be listed twice.
  taken_.wait(lock, [&] {
    return isOver() || queues_.empty() ||
           (queues_.size() < mostFilesAhead_ && files_[index()].canBeReadTwice());
  });
  if (isOver()) return std::nullopt;
  queues_.emplace_back();
  return index() - 1;
}

void ReadingThreads::readFiles() {
  while (const std::optional<std::size_t> index = beginFile()) {
    Chunk pending{.file = files_[*index].name, .beginsFile = true};
    try {
      readFile(*index, pending);
    } catch (const std::exception& failure) {
      send(*index, Chunk{.file = pending.file,
                         .beginsFile = pending.beginsFile,
                         .progress = pending.progress,
                         .error = failure.what()});
    }
    const std::scoped_lock lock(mutex_);
    queues_[*index - first_].ended = true;
    sent_.notify_one();
    taken_.notify_all();
  }
}

void ReadingThreads::readFile(std::size_t index, Chunk& pending) {
  ByteReader reader(files_[index], cancelled_);
  // Opening a file of one block has read it already.
  if (const auto plain = reader.plainFile();
      plain != nullptr && plain->size() > PlainFile::blockBytes) {
    send(index, Unread{std::make_shared<const PlainFile>(pending.file, plain), index});
    return;
  }
  pending.buffer = buffers_.take();
  pending.buffer->clear();
  for (std::string_view bytes; !cancelled_ && !(bytes = reader.next()).empty();) {
    std::string& text = *pending.buffer;
    const std::size_t known = std::max<std::size_t>(text.size(), 1) - 1;
    // Doubling would leave a hole in the heap for every buffer whose next text is a little longer.
    if (text.capacity() < text.size() + bytes.size())
      text.reserve(text.size() + bytes.size() + bytes.size() / 16);
    text += bytes;
    if (pending.beginsFile) refuseBinary(text);
    unifyLineEnds(std::span(text).subspan(known));
    if (std::min(text.find('\n', known), text.size()) > limits::lineBytes)
      throw Error(lineTooLong());
    if (!reader.isPipe())
      pending.progress =
          (static_cast<double>(index) + reader.progress()) / static_cast<double>(files_.size());
    if (const std::size_t last = std::string_view(text).substr(known).rfind('\n');
        last != std::string::npos)
      sendText(index, pending, known + last + 1);
  }
  std::string& text = *pending.buffer;
  if (text.ends_with('\r')) text.pop_back();
  if (!text.empty()) text += '\n';
  pending.endsFile = true;
  sendText(index, pending, text.size());
}

/// Passes on the first `bytes` of the pending text.
void ReadingThreads::sendText(std::size_t index, Chunk& pending, std::size_t bytes) {
  Chunk chunk = pending;
  pending.beginsFile = false;
  pending.origin += static_cast<std::int64_t>(bytes);
  pending.buffer = buffers_.take();
  pending.buffer->assign(*chunk.buffer, bytes);
  shrinkIfOversized(*chunk.buffer);
  chunk.text = std::string_view(*chunk.buffer).substr(0, bytes);
  if (chunk.beginsFile) chunk.text = withoutByteOrderMark(chunk.text);
  send(index, std::move(chunk));
}

bool ReadingThreads::mayGoOn(std::size_t index) const {
  const Queue& own = queues_[index - first_];
  if (own.items.size() < (index == first_ ? leastItemsAhead : 1)) return true;
  std::size_t allBytes = 0, unfinishedBefore = 0;
  for (std::size_t place = 0; place < queues_.size(); ++place) {
    allBytes += queues_[place].bytes;
    if (first_ + place < index && !queues_[place].ended) ++unfinishedBefore;
  }
  // The first two may be equally far ahead. A lone thread would gain nothing from being ahead.
  const std::size_t shares = threadCount_ - std::max<std::size_t>(unfinishedBefore, 1),
                    allShares = (threadCount_ - 1) * (threadCount_ + 2) / 2;
  return own.bytes < shares * bytesForAThread && allBytes < allShares * bytesForAThread;
}

void ReadingThreads::send(std::size_t index, Item item) {
  std::unique_lock lock(mutex_);
  taken_.wait(lock, [&] { return cancelled_ || mayGoOn(index); });
  Queue& queue = queues_[index - first_];
  queue.bytes += bytesOf(item);
  queue.items.push_back(std::move(item));
  if (index == first_) sent_.notify_one();
}

}  // namespace convoy::text
