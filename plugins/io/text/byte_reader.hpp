#pragma once

#include <atomic>
#include <exception>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "io/file_stamp.hpp"

struct archive;

namespace convoy::text {

class Gunzip;

/// Owns a file descriptor.
struct Descriptor {
  /// Takes the result of a system call, and throws `Error` with the cause if that has failed.
  explicit Descriptor(int result);
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor();

  int number;
};

/// The bytes of a file or a pipe, unpacked if they are gzip, zstd, xz or bzip2. Throws `Error` with
/// the cause.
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
  /// Whether this is a regular file with nothing to unpack, and so can be read at any offset.
  /// Standard input never is, since it may stand anywhere in its file.
  bool isPlainFile() const;
  const Descriptor& descriptor() const { return descriptor_; }
  const FileStamp& stamp() const { return stamp_; }
  std::int64_t fileSize() const { return size_; }

  static bool isStandardInput(const std::string& path) { return path == "/dev/stdin"; }

 private:
  /// What libarchive is to read next. Like `readSome`, it is empty only at the end.
  std::string_view supply();
  std::string_view readSome();
  int check(int status) const;

  const std::atomic<bool>& cancelled_;
  Descriptor descriptor_;
  FileStamp stamp_{descriptor_.number};
  bool standardInput_;
  bool pipe_ = false;
  std::int64_t size_ = 0;
  std::size_t bytesRead_ = 0;
  std::vector<char> buffer_;
  std::exception_ptr error_;
  std::unique_ptr<Gunzip> gunzip_;
  std::string_view packed_;  ///< Of the buffer, what `gunzip_` has yet to take.
  std::unique_ptr<archive, int (*)(archive*)> archive_;
  bool empty_ = false;
};

}  // namespace convoy::text
