#include "io/text/reading_thread.hpp"

#include <algorithm>

#include "io/limits.hpp"
#include "io/text/shrink.hpp"

namespace convoy::text {

ReadingThread::ReadingThread(std::span<const InputFile> files, Pool<std::string> buffers)
    : files_(files.begin(), files.end()), buffers_(std::move(buffers)) {}

ReadingThread::~ReadingThread() {
  {
    const std::scoped_lock lock(mutex_);
    cancelled_ = true;
  }
  changed_.notify_all();
  thread_.join();
}

Next ReadingThread::next(Item& item, std::chrono::milliseconds patience) {
  std::unique_lock lock(mutex_);
  const auto known = [this] { return ended_ || !ready_.empty(); };
  // Even a wait of no time costs a system call.
  if (patience.count() > 0) changed_.wait_for(lock, patience, known);
  if (ready_.empty()) return ended_ ? Next::End : Next::Later;
  item = std::move(ready_.front());
  ready_.pop_front();
  changed_.notify_all();
  return Next::Event;
}

void ReadingThread::readAll() {
  Chunk pending;
  try {
    for (std::size_t index = 0; index < files_.size() && !cancelled_; ++index) {
      pending = {.file = files_[index].path, .beginsFile = true};
      readFile(index, pending);
    }
  } catch (const std::exception& failure) {
    send(Chunk{.file = pending.file,
               .beginsFile = pending.beginsFile,
               .progress = pending.progress,
               .error = failure.what()});
  }
  const std::scoped_lock lock(mutex_);
  ended_ = true;
  changed_.notify_all();
}

void ReadingThread::readFile(std::size_t index, Chunk& pending) {
  ByteReader reader(pending.file, cancelled_);
  // Opening a file of one block has read it already.
  if (reader.isPlainFile() && reader.fileSize() > PlainFile::blockBytes) {
    send(Unread{std::make_shared<const PlainFile>(pending.file, reader), index});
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
      sendText(pending, known + last + 1);
  }
  std::string& text = *pending.buffer;
  if (text.ends_with('\r')) text.pop_back();
  if (!text.empty()) text += '\n';
  pending.endsFile = true;
  sendText(pending, text.size());
}

/// Passes on the first `bytes` of the pending text.
void ReadingThread::sendText(Chunk& pending, std::size_t bytes) {
  Chunk chunk = pending;
  pending.beginsFile = false;
  pending.buffer = buffers_.take();
  pending.buffer->assign(*chunk.buffer, bytes);
  shrinkIfOversized(*chunk.buffer);
  chunk.text = std::string_view(*chunk.buffer).substr(0, bytes);
  if (chunk.beginsFile) chunk.text = withoutByteOrderMark(chunk.text);
  send(std::move(chunk));
}

void ReadingThread::send(Item item) {
  constexpr std::size_t itemsAhead = 8;
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [this] { return cancelled_ || ready_.size() < itemsAhead; });
  ready_.push_back(std::move(item));
  changed_.notify_all();
}

}  // namespace convoy::text
