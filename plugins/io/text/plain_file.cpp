#include "io/text/plain_file.hpp"

#include <algorithm>
#include <filesystem>

#include <convoy/error.hpp>

#include "io/limits.hpp"
#include "io/text/byte_reader.hpp"

namespace convoy::text {

namespace {

/// Where the first line begins whose start is not before `from`, which is at least 1. It is `npos`
/// if the bytes end before that is certain.
std::size_t findLineStart(std::string_view bytes, std::size_t from) {
  const std::size_t end = bytes.find_first_of("\r\n", from - 1);
  if (end == std::string_view::npos) return end;
  if (bytes[end] == '\n') return end + 1;
  if (end + 1 == bytes.size()) return std::string_view::npos;
  return end + (bytes[end + 1] == '\n' ? 2 : 1);
}

/// Ends each line with LF. The last may lack an end, and so the byte after `lines` must be spare.
std::string_view endLines(std::span<char> lines, bool endsFile) {
  unifyLineEnds(lines);
  char* end = lines.data() + lines.size();
  if (lines.back() == '\r') {
    --end;
    if (!endsFile) *end++ = '\n';
  }
  if (end != lines.data() && end[-1] != '\n') *end++ = '\n';
  return {lines.data(), end};
}

/// Only the last line of a block can be longer than the block.
void refuseLongLine(Chunk& chunk) {
  if (chunk.text.size() <= limits::lineBytes) return;
  const std::size_t end = chunk.text.size() - 1;
  const std::size_t start = chunk.text.rfind('\n', end - 1) + 1;
  if (end - start <= limits::lineBytes) return;
  chunk.text = chunk.text.substr(0, start);
  chunk.error = lineTooLong();
}

}  // namespace

std::shared_ptr<const PlainFile> PlainFile::open(const io::Address& address) {
  std::error_code ignored;
  if (address.isStandardInput() || !std::filesystem::is_regular_file(address.name, ignored))
    return nullptr;
  try {
    const std::atomic<bool> cancelled = false;
    const auto bytes = ByteReader(address, cancelled).plainFile();
    return bytes != nullptr ? std::make_shared<const PlainFile>(address.name, bytes) : nullptr;
  } catch (const Error&) {
    return nullptr;
  }
}

Chunk PlainFile::load(std::int64_t begin, std::int64_t end,
                      std::shared_ptr<std::string> buffer) const {
  Chunk chunk{.file = path_, .buffer = std::move(buffer), .beginsFile = begin == 0};
  try {
    if (begin < end) loadLines(begin, end, chunk);
  } catch (const Error& error) {
    chunk.error = error.what();
  }
  chunk.endsFile = end == size_ && !chunk.error;
  return chunk;
}

void PlainFile::loadLines(std::int64_t begin, std::int64_t end, Chunk& chunk) const {
  std::string& buffer = *chunk.buffer;
  if (std::ssize(buffer) > 4 * blockBytes) std::string().swap(buffer);
  // The byte before the block tells whether a line begins with it.
  const std::int64_t origin = std::max<std::int64_t>(begin - 1, 0);
  chunk.origin = origin;
  const std::size_t blockEnd = end - origin, fileEnd = size_ - origin;
  std::string_view bytes;
  const auto readPastBlock = [&](std::size_t extra) {
    const std::size_t known = bytes.size(), wanted = std::min(blockEnd + extra, fileEnd);
    if (buffer.size() <= wanted) buffer.resize(wanted + 1);
    bytes_->read(origin + static_cast<std::int64_t>(known),
                 std::as_writable_bytes(std::span(&buffer[known], wanted - known)));
    bytes_->checkUnchanged();
    bytes = {buffer.data(), wanted};
  };

  std::size_t extra = 4096;
  readPastBlock(extra);
  if (begin == 0) refuseBinary(bytes);
  const std::size_t first = begin == 0 ? 0 : findLineStart(bytes, 1);
  if (first >= blockEnd) return;
  std::size_t last = findLineStart(bytes, blockEnd);
  while (last == std::string_view::npos && bytes.size() < fileEnd && extra <= limits::lineBytes) {
    readPastBlock(extra = std::min(4 * extra, limits::lineBytes + 2));
    last = findLineStart(bytes, blockEnd);
  }
  last = std::min(last, bytes.size());
  chunk.text = endLines({&buffer[first], last - first}, last == fileEnd);
  refuseLongLine(chunk);
  if (begin == 0) chunk.text = withoutByteOrderMark(chunk.text);
}

std::int64_t PlainFile::linesBefore(std::int64_t offset) const {
  const auto buffer = std::make_shared<std::string>();
  std::int64_t lines = 0;
  for (std::int64_t begin = 0; begin < offset; begin += blockBytes) {
    const Chunk block = load(begin, std::min(begin + blockBytes, offset), buffer);
    lines += countLines(block.text);
    if (block.error) throw Error(path_ + ":" + std::to_string(lines + 1) + ": " + *block.error);
  }
  return lines;
}

}  // namespace convoy::text
