#include "text/text_reader.hpp"

#include <algorithm>
#include <fmt/format.h>

#include "limits.hpp"
#include "text/byte_reader.hpp"

namespace convoy::text {

namespace {

using namespace std::literals;

constexpr std::size_t chunksAhead = 8;

std::int64_t countLines(std::string_view text) {
  std::int64_t lines = 0;
  // In stretches that a byte can count, which the compiler then does 16 at a time.
  for (constexpr std::size_t stretch = 240; !text.empty();
       text.remove_prefix(std::min(stretch, text.size()))) {
    unsigned char some = 0;
    for (const char letter : text.substr(0, stretch)) some += letter == '\n' ? 1 : 0;
    lines += some;
  }
  return lines;
}

void refuseBinary(std::string_view start) {
  if (start.starts_with("root\0"sv))
    throw Error("this is a ROOT file, which Convoy does not read; convert it to text");
  if (start.starts_with("\x89HDF")) throw Error("this is an HDF5 file; read it with Hdf5Source");
  if (start.substr(0, 1024).find('\0') == std::string_view::npos) return;
  throw Error(
      "this is not UTF-8 text, plain or packed with gzip or zstd; if it is UTF-16, save it as "
      "UTF-8");
}

/// Leaves a CR at the very end, since its LF may be still to come.
void unifyLineEnds(std::string& text, std::size_t from) {
  for (std::size_t at = from; (at = text.find('\r', at)) < text.size() - 1;)
    text[at] = text[at + 1] == '\n' ? ' ' : '\n';
}

}  // namespace

std::string Chunk::locate(const char* place) const {
  return fmt::format("{}:{}", file, firstLine + countLines({text.data(), place}));
}

TextReader::TextReader(std::span<const InputFile> files) : files_(files.begin(), files.end()) {}

TextReader::~TextReader() {
  {
    const std::scoped_lock lock(mutex_);
    cancelled_ = true;
  }
  changed_.notify_all();
  thread_.join();
}

Next TextReader::next(std::shared_ptr<const Chunk>& chunk) {
  std::unique_lock lock(mutex_);
  if (!changed_.wait_for(lock, 5ms, [this] { return ended_ || !ready_.empty(); }))
    return Next::Later;
  if (ready_.empty()) {
    if (error_) throw Error(*error_);
    return Next::End;
  }
  chunk = std::move(ready_.front());
  ready_.pop_front();
  changed_.notify_all();
  return Next::Event;
}

void TextReader::readAll() {
  Chunk pending;
  std::optional<std::string> error;
  try {
    for (std::size_t index = 0; index < files_.size() && !cancelled_; ++index) {
      pending = {.file = files_[index].path};
      readFile(index, pending);
    }
  } catch (const std::exception& failure) {
    error = fmt::format("{}:{}: {}", pending.file, pending.firstLine, failure.what());
  }
  const std::scoped_lock lock(mutex_);
  error_ = error;
  ended_ = true;
  changed_.notify_all();
}

void TextReader::readFile(std::size_t index, Chunk& pending) {
  ByteReader reader(pending.file, cancelled_);
  std::string& text = pending.text;
  for (std::string_view bytes; !cancelled_ && !(bytes = reader.next()).empty();) {
    const std::size_t known = std::max<std::size_t>(text.size(), 1) - 1;
    text += bytes;
    if (pending.firstLine == 1) refuseBinary(text);
    unifyLineEnds(text, known);
    if (std::min(text.find('\n', known), text.size()) > limits::lineBytes) {
      throw Error(fmt::format("the line is longer than {} MiB, which is the limit",
                              limits::lineBytes >> 20));
    }
    if (!reader.isPipe())
      pending.progress =
          (static_cast<double>(index) + reader.progress()) / static_cast<double>(files_.size());
    if (const std::size_t last = std::string_view(text).substr(known).rfind('\n');
        last != std::string::npos)
      send(pending, known + last + 1);
  }
  if (text.ends_with('\r')) text.pop_back();
  if (!text.empty()) text += '\n';
  pending.endsFile = true;
  send(pending, text.size());
}

/// Passes on the first `bytes` of the pending text.
void TextReader::send(Chunk& pending, std::size_t bytes) {
  std::string text = std::exchange(pending.text, pending.text.substr(bytes));
  text.resize(bytes);
  if (pending.firstLine == 1) text.erase(0, text.size() - withoutByteOrderMark(text).size());
  const auto chunk = std::make_shared<const Chunk>(
      Chunk{pending.file, pending.firstLine, std::move(text), pending.endsFile, pending.progress});
  pending.firstLine += countLines(chunk->text);
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [this] { return cancelled_ || ready_.size() < chunksAhead; });
  ready_.push_back(chunk);
  changed_.notify_all();
}

std::string quoted(std::string_view text) {
  constexpr std::size_t most = 60;
  std::string shown(text.substr(0, most));
  std::ranges::replace_if(
      shown, [](unsigned char byte) { return (byte < ' ' && byte != '\t') || byte > '~'; }, '?');
  return fmt::format("'{}{}'", shown, text.size() > most ? "..." : "");
}

std::string_view withoutByteOrderMark(std::string_view text) {
  constexpr auto mark = "\xEF\xBB\xBF"sv;
  return text.substr(text.starts_with(mark) ? mark.size() : 0);
}

std::string_view trimmed(std::string_view text) {
  while (!text.empty() && (text.back() == ' ' || text.back() == '\t')) text.remove_suffix(1);
  while (!text.empty() && (text.front() == ' ' || text.front() == '\t')) text.remove_prefix(1);
  return text;
}

}  // namespace convoy::text
