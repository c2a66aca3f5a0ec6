#pragma once

#include "io/bytes/byte_stream.hpp"

struct archive;

namespace convoy::text {

class Gunzip;

/// The bytes of an input, unpacked if they are gzip, zstd, xz or bzip2. Throws `Error` with the
/// cause.
class ByteReader {
 public:
  /// Waiting for a pipe or a server ends once `cancelled` is set.
  ByteReader(const io::Address& address, const std::atomic<bool>& cancelled);
  ByteReader(const ByteReader&) = delete;
  ByteReader& operator=(const ByteReader&) = delete;
  ~ByteReader();

  /// What has arrived, valid until the next call. Empty at the end.
  std::string_view next();
  /// The share that has been read; 0 for a pipe.
  double progress() const;
  bool isPipe() const { return stream_.isPipe(); }
  /// Null unless this is a regular file of this machine with nothing to unpack, which workers can
  /// read at any offset. Standard input never is, since it may stand anywhere in its file.
  std::shared_ptr<const io::Bytes> plainFile() const;

 private:
  /// What libarchive is to read next. It is empty only at the end.
  std::string_view supply();
  int check(int status) const;

  io::ByteStream stream_;
  bool onlyInOrder_;
  std::exception_ptr error_;
  std::unique_ptr<Gunzip> gunzip_;
  std::string_view packed_;  ///< Of the stream's last bytes, what `gunzip_` has yet to take.
  std::unique_ptr<archive, int (*)(archive*)> archive_;
  std::int64_t supplied_ = 0;  ///< In bytes.
  bool ended_ = false;
};

}  // namespace convoy::text
