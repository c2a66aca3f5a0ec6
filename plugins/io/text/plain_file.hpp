#pragma once

#include "io/bytes/bytes.hpp"
#include "io/text/chunk.hpp"

namespace convoy::text {

/// A regular file that is not packed, any block of which any thread can load. It must not change
/// meanwhile.
class PlainFile {
 public:
  /// Small enough for a block to stay in the cache while it is loaded and searched.
  static constexpr std::int64_t blockBytes = 256 << 10;

  PlainFile(std::string path, std::shared_ptr<const io::Bytes> bytes)
      : path_(std::move(path)), bytes_(std::move(bytes)), size_(bytes_->size()) {}
  /// Null if it is no plain file of this machine, or cannot be read. It takes nothing out of a
  /// pipe.
  static std::shared_ptr<const PlainFile> open(const io::Address& address);

  std::int64_t size() const { return size_; }
  /// The lines whose first byte is from `begin` up to `end`, each of them whole. A failure is left
  /// in the chunk's `error`.
  Chunk load(std::int64_t begin, std::int64_t end, std::shared_ptr<std::string> buffer) const;
  /// The number of lines that begin before `offset`. Throws `Error` if they cannot be read.
  std::int64_t linesBefore(std::int64_t offset) const;

 private:
  void loadLines(std::int64_t begin, std::int64_t end, Chunk& chunk) const;

  std::string path_;
  std::shared_ptr<const io::Bytes> bytes_;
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
