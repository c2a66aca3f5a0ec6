#include "root_format/basket_record.hpp"

#include <RZip.h>
#include <algorithm>
#include <zstd.h>

namespace convoy::root_format {

namespace {

// Where a key has its numbers. It ends with that of the entries, the end of their bytes, and a
// flag.
constexpr int dataBytesAt = 6, keyBytesAt = 14, entriesFromEnd = 9, lastFromEnd = 5;
constexpr std::size_t blockHeaderBytes = 9;

// These two return whether the block has filled `plain`.

/// Unless `plain` is `whole`, the block must go on beyond it. ROOT would make a new context for
/// each block, which in a virtual machine takes longer than to unpack a small one.
bool unpackZstd(Bytes block, std::span<std::byte> plain, bool whole) {
  thread_local const std::unique_ptr<ZSTD_DCtx, std::size_t (*)(ZSTD_DCtx*)> context(
      ZSTD_createDCtx(), ZSTD_freeDCtx);
  ZSTD_DCtx_reset(context.get(), ZSTD_reset_session_only);
  ZSTD_inBuffer in{block.data(), block.size(), blockHeaderBytes};
  ZSTD_outBuffer out{plain.data(), plain.size(), 0};
  const std::size_t left = ZSTD_decompressStream(context.get(), &out, &in);
  return ZSTD_isError(left) == 0 && out.pos == out.size && (left == 0) == whole;
}

bool unpackByRoot(unsigned char* block, int blockBytes, std::span<std::byte> plain) {
  int room = static_cast<int>(plain.size()), made = 0;
  R__unzip(&blockBytes, block, &room, reinterpret_cast<unsigned char*>(plain.data()), &made);
  return made == std::ssize(plain);
}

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

void BasketRecord::unpack(std::int64_t wanted, io::Values& values) const {
  if (dataBytes > std::ssize(stored_)) {
    decompress(wanted, values);
  } else {
    values.makeRoom(wanted);
    std::ranges::copy(stored_.first(wanted), values.bytes.begin());
  }
}

// It grows a block at a time, so a size that the key only claims allocates nothing.
void BasketRecord::decompress(std::int64_t wanted, io::Values& values) const {
  std::vector<std::byte>& plain = values.bytes;
  Bytes packed = stored_;
  for (std::int64_t done = 0; done < wanted;) {
    // Older releases of ROOT ask for a pointer through which they could write.
    auto* source = reinterpret_cast<unsigned char*>(const_cast<std::byte*>(packed.data()));
    int packedBytes = 0, plainBytes = 0;
    require(packed.size() > blockHeaderBytes &&
            R__unzip_header(&packedBytes, source, &plainBytes) == 0 &&
            packedBytes <= std::ssize(packed) && plainBytes > 0 && plainBytes <= dataBytes - done);
    const bool isZstd = source[0] == 'Z' && source[1] == 'S';
    const std::int64_t end = isZstd ? std::min(done + plainBytes, wanted) : done + plainBytes;
    if (done == 0 && std::ssize(plain) < end) values.makeRoom(end);
    if (std::ssize(plain) < end) plain.resize(end);
    const std::span part = std::span(plain).first(end).subspan(done);
    require(isZstd ? unpackZstd(packed.first(packedBytes), part, end == done + plainBytes)
                   : unpackByRoot(source, packedBytes, part));
    packed = packed.subspan(packedBytes);
    done += plainBytes;
  }
}

}  // namespace convoy::root_format
