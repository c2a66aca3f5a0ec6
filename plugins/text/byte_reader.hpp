#pragma once

#include <atomic>
#include <exception>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

struct archive;
struct gzFile_s;

namespace convoy::text {

/// The bytes of a file or a pipe, unpacked if they are gzip or zstd. Throws `Error` with the cause.
class ByteReader {
 public:
  /// Waiting for a pipe ends once `cancelled` is set.
  ByteReader(const std::string& path, const std::atomic<bool>& cancelled);
  ByteReader(const ByteReader&) = delete;
  ByteReader& operator=(const ByteReader&) = delete;
  ~ByteReader();

  /// What has arrived, valid until the next call. Empty at the end.
  std::string_view next();
  /// The share that has been read; 0 for a pipe.
  double progress() const;
  bool isPipe() const { return file_ == nullptr; }

 private:
  struct Descriptor {
    int number;
    ~Descriptor();
  };

  std::size_t readFile();
  std::size_t readPipe();
  int check(int status) const;

  const std::atomic<bool>& cancelled_;
  Descriptor descriptor_;
  double size_ = 0;
  std::vector<char> buffer_;
  std::exception_ptr error_;
  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> file_;
  std::unique_ptr<archive, int (*)(archive*)> archive_;
  bool empty_ = false;
};

}  // namespace convoy::text
