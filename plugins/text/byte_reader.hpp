#pragma once

#include <atomic>
#include <exception>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

struct archive;

namespace convoy::text {

class Gunzip;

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
  bool isPipe() const { return pipe_; }

 private:
  struct Descriptor {
    int number;
    ~Descriptor();
  };

  /// What libarchive is to read next. Like `readSome`, it is empty only at the end.
  std::string_view supply();
  std::string_view readSome();
  int check(int status) const;

  const std::atomic<bool>& cancelled_;
  Descriptor descriptor_;
  bool pipe_ = false;
  double size_ = 0;
  std::size_t bytesRead_ = 0;
  std::vector<char> buffer_;
  std::exception_ptr error_;
  std::unique_ptr<Gunzip> gunzip_;
  std::string_view packed_;  ///< Of the buffer, what `gunzip_` has yet to take.
  std::unique_ptr<archive, int (*)(archive*)> archive_;
  bool empty_ = false;
};

}  // namespace convoy::text
