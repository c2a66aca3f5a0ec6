#include "root_format/basket_record.hpp"

#include <RZip.h>
#include <algorithm>

namespace convoy::root_format {

namespace {

// Where a key has its numbers. It ends with that of the entries, the end of their bytes, and a
// flag.
constexpr int dataBytesAt = 6, keyBytesAt = 14, entriesFromEnd = 9, lastFromEnd = 5;
constexpr std::size_t blockHeaderBytes = 9;

}  // namespace

bool BasketRecord::isCompressed(Bytes start) {
  return numberAt<std::int32_t>(start, dataBytesAt) >
         numberAt<std::int32_t>(start, 0) - numberAt<std::int16_t>(start, keyBytesAt);
}

BasketRecord::BasketRecord(Bytes bytes, std::int64_t entries)
    : keyBytes(numberAt<std::int16_t>(bytes, keyBytesAt)),
      entryBytes(numberAt<std::int32_t>(bytes, keyBytes - lastFromEnd) - keyBytes),
      dataBytes(numberAt<std::int32_t>(bytes, dataBytesAt)) {
  require(numberAt<std::int32_t>(bytes, 0) == std::ssize(bytes) && keyBytes <= std::ssize(bytes) &&
          numberAt<std::int32_t>(bytes, keyBytes - entriesFromEnd) == entries);
  require(entryBytes >= 0 &&
          (entryBytes == dataBytes || entryBytes + 4 + 4 * entries <= dataBytes));
  stored_ = bytes.subspan(keyBytes);
}

void BasketRecord::unpack(io::Values& values) const {
  if (dataBytes > std::ssize(stored_)) {
    decompress(values);
  } else {
    values.makeRoom(dataBytes);
    std::ranges::copy(stored_.first(dataBytes), values.bytes.begin());
  }
}

// It grows a block at a time, so a size that the key only claims allocates nothing.
void BasketRecord::decompress(io::Values& values) const {
  std::vector<std::byte>& plain = values.bytes;
  Bytes packed = stored_;
  for (std::int64_t done = 0; done < dataBytes;) {
    // Older releases of ROOT ask for a pointer through which they could write.
    auto* source = reinterpret_cast<unsigned char*>(const_cast<std::byte*>(packed.data()));
    int packedBytes = 0, plainBytes = 0;
    require(packed.size() > blockHeaderBytes &&
            R__unzip_header(&packedBytes, source, &plainBytes) == 0 &&
            packedBytes <= std::ssize(packed) && plainBytes > 0 && plainBytes <= dataBytes - done);
    const std::int64_t end = done + plainBytes;
    if (done == 0 && std::ssize(plain) < end) values.makeRoom(end);
    if (std::ssize(plain) < end) plain.resize(end);
    int made = 0;
    R__unzip(&packedBytes, source, &plainBytes, reinterpret_cast<unsigned char*>(&plain[done]),
             &made);
    require(made == plainBytes);
    packed = packed.subspan(packedBytes);
    done += plainBytes;
  }
}

}  // namespace convoy::root_format
