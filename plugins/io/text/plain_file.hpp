#pragma once

#include "io/text/byte_reader.hpp"
#include "io/text/chunk.hpp"

namespace convoy::text {

/// A regular file that is not packed, any block of which any thread can load. It must not change
/// meanwhile.
class PlainFile {
 public:
  /// Small enough for a block to stay in the cache while it is loaded and searched.
  static constexpr std::int64_t blockBytes = 256 << 10;

  /// `reader` must have opened `path`, and found a plain file.
  PlainFile(std::string path, const ByteReader& reader);
  /// Null if it is no plain file, or cannot be read. It takes nothing out of a pipe.
  static std::shared_ptr<const PlainFile> open(const std::string& path);

  std::int64_t size() const { return size_; }
  /// The lines whose first byte is from `begin` up to `end`, each of them whole. A failure is left
  /// in the chunk's `error`.
  Chunk load(std::int64_t begin, std::int64_t end, std::shared_ptr<std::string> buffer) const;
  /// The number of lines that begin before `offset`. Throws `Error` if they cannot be read.
  std::int64_t linesBefore(std::int64_t offset) const;

 private:
  void loadLines(std::int64_t begin, std::int64_t end, Chunk& chunk) const;
  void read(std::int64_t offset, std::span<char> target) const;

  std::string path_;
  Descriptor descriptor_;
  FileStamp stamp_;
  std::int64_t size_;
};

/// One of `count` equal shares of a file's bytes.
struct Slice {
  std::shared_ptr<const PlainFile> file;
  int index = 0;
  int count = 1;

  std::int64_t begin() const { return edge(index); }
  std::int64_t end() const { return edge(index + 1); }

 private:
  std::int64_t edge(int slice) const {
    return file->size() / count * slice + file->size() % count * slice / count;
  }
};

}  // namespace convoy::text
