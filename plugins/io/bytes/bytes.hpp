/// The lowest layer of reading: the bytes of a file, wherever it lies.
#pragma once

#include <span>

#include "io/bytes/address.hpp"
#include "io/deferred.hpp"

namespace convoy::io {

/// Where some bytes lie in a file.
struct Extent {
  std::int64_t offset = 0, size = 0;

  std::int64_t end() const { return offset + size; }
};

/// Bytes that are on their way from a server. Once the work is done, and for as long as it is kept,
/// they can be read without waiting. Its `get` throws if they could not be fetched.
using Fetch = SharedWork<std::shared_ptr<const void>>;

/// An open file. Any thread may call it. It throws `Error` with the cause, to which the caller adds
/// the file's name.
class Bytes {
 public:
  Bytes() = default;
  Bytes(const Bytes&) = delete;
  Bytes& operator=(const Bytes&) = delete;
  virtual ~Bytes() = default;

  /// As it was when the file was opened.
  virtual std::int64_t size() const = 0;
  /// Throws unless the file has all of these bytes.
  virtual void read(std::int64_t offset, std::span<std::byte> bytes) const = 0;
  /// Throws if what has been read may be of another version than the one that was opened. Call it
  /// after reading.
  virtual void checkUnchanged() const = 0;
  /// Begins to fetch those parts of a remote file, and returns at once. Null for a local file.
  // NOLINTNEXTLINE(performance-unnecessary-value-param): a remote file sorts them.
  virtual Fetch fetch(std::vector<Extent> /*extents*/) const { return nullptr; }

  bool beginsWith(std::string_view start) const;
};

/// Throws `Error` for a pipe, which cannot be read at any offset.
std::shared_ptr<const Bytes> openBytes(const Address& address);

}  // namespace convoy::io
