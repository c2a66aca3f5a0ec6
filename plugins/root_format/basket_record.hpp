/// A basket as it lies in a file: a key and then the data, which may be compressed. The data are
/// the bytes of the entries, and a table of their starts may follow those.
#pragma once

#include <boost/endian/conversion.hpp>

#include "io/tables/chunked_file.hpp"

namespace convoy::root_format {

using Bytes = std::span<const std::byte>;

inline void require(bool holds) {
  if (!holds) throw Error("a basket is damaged");
}

template <class T>
std::int64_t numberAt(Bytes bytes, std::int64_t offset) {
  require(offset >= 0 && offset + std::int64_t{sizeof(T)} <= std::ssize(bytes));
  return boost::endian::endian_load<T, sizeof(T), boost::endian::order::big>(
      reinterpret_cast<const unsigned char*>(&bytes[offset]));
}

/// Its functions throw `Error` if the basket is damaged.
class BasketRecord {
 public:
  static constexpr std::size_t startBytes = 16;
  /// Takes that many bytes of a record's start.
  static bool isCompressed(Bytes start);

  /// The bytes have to outlive this.
  BasketRecord(Bytes bytes, std::int64_t entries);

  /// Puts the data into `values.bytes`.
  void unpack(io::Values& values) const;

  std::int64_t keyBytes, entryBytes, dataBytes;

 private:
  void decompress(io::Values& values) const;

  Bytes stored_;
};

}  // namespace convoy::root_format
