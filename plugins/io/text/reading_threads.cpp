#include "io/text/reading_threads.hpp"

#include <algorithm>
#include <filesystem>

#include "io/limits.hpp"
#include "io/text/byte_reader.hpp"
#include "io/text/shrink.hpp"

namespace convoy::text {

namespace {

/// The file that is being taken from may always be this far ahead.
constexpr std::size_t leastItemsAhead = 8;
constexpr std::size_t bytesAheadForAWorker = 32 << 20;

std::size_t memoryOf(const ReadingThreads::Item& item) {
  const auto* chunk = std::get_if<Chunk>(&item);
  return chunk != nullptr && chunk->buffer != nullptr ? chunk->buffer->capacity() : 0;
}

/// What is taken out of a pipe is lost to others, and the same pipe may be listed twice.
bool mayBeOpenedEarly(const io::Address& file) {
  std::error_code missing;
  return file.isRemote() ||
         (!file.isStandardInput() && std::filesystem::is_regular_file(file.name, missing));
}

}  // namespace

ReadingThreads::ReadingThreads(std::span<const io::Address> files, int workers,
                               io::Pool<std::string> buffers)
    : files_(files.begin(), files.end()),
      buffers_(std::move(buffers)),
      mostFilesAhead_(leastItemsAhead + workers),
      mostBytesAhead_(workers > 1 ? workers * bytesAheadForAWorker : 0) {
  // More threads would each get a smaller share of the store, and take time from the workers.
  const std::size_t count = std::min<std::size_t>(workers / 2 + 1, files_.size());
  while (threads_.size() < count) threads_.emplace_back([this] { readFiles(); });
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
  item = std::move(queues_.front().items.front());
  queues_.front().items.pop_front();
  bytesAhead_ -= memoryOf(item);
  taken_.notify_all();
  return Next::Event;
}

std::optional<std::size_t> ReadingThreads::beginFile() {
  std::unique_lock lock(mutex_);
  const auto index = [this] { return first_ + queues_.size(); };
  const auto isOver = [&] { return cancelled_ || index() == files_.size(); };
  taken_.wait(lock, [&] {
    return isOver() || queues_.empty() ||
           (queues_.size() < mostFilesAhead_ && mayBeOpenedEarly(files_[index()]));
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
  pending.buffer = buffers_.take();
  pending.buffer->assign(*chunk.buffer, bytes);
  shrinkIfOversized(*chunk.buffer);
  chunk.text = std::string_view(*chunk.buffer).substr(0, bytes);
  if (chunk.beginsFile) chunk.text = withoutByteOrderMark(chunk.text);
  send(index, std::move(chunk));
}

void ReadingThreads::send(std::size_t index, Item item) {
  std::unique_lock lock(mutex_);
  std::deque<Item>& items = queues_[index - first_].items;
  // With no other file to unpack, getting far ahead would gain nothing.
  taken_.wait(lock, [&] {
    return cancelled_ || items.empty() || (index == first_ && items.size() < leastItemsAhead) ||
           (queues_.size() > 1 && bytesAhead_ < mostBytesAhead_);
  });
  bytesAhead_ += memoryOf(item);
  items.push_back(std::move(item));
  if (index == first_) sent_.notify_one();
}

}  // namespace convoy::text
