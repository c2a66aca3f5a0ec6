#pragma once

#include <deque>

#include "io/bytes/local_file.hpp"

namespace convoy::io {

/// The bytes of a file, a pipe or a URL, from first to last. Throws `Error` with the cause.
class ByteStream {
 public:
  /// Waiting for a pipe or a server ends once `cancelled` is set.
  ByteStream(const Address& address, const std::atomic<bool>& cancelled);

  /// What has arrived, valid until the next call. Empty at the end.
  std::string_view next();
  std::int64_t position() const { return position_; }
  bool isPipe() const { return local_ != nullptr && local_->isPipe(); }
  const std::shared_ptr<const Bytes>& file() const { return file_; }

 private:
  struct Ahead {
    Fetch fetch;
    std::int64_t end;
  };

  // These two fill some of the buffer, and return how much.
  std::int64_t readLocal();
  std::int64_t readRemote();

  const std::atomic<bool>& cancelled_;
  std::shared_ptr<const LocalFile> local_;
  std::shared_ptr<const Bytes> file_;
  std::vector<char> buffer_;
  std::int64_t position_ = 0;
  std::deque<Ahead> ahead_;  ///< Of a remote file, from `position_` on.
};

}  // namespace convoy::io
