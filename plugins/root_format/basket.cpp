#include "root_format/basket.hpp"

#include <RZip.h>
#include <algorithm>
#include <bit>
#include <boost/endian/conversion.hpp>
#include <cstring>
#include <utility>
#include <zstd.h>

#include "limits.hpp"

namespace convoy::root_format {

namespace {

using Bytes = std::span<const std::byte>;

void require(bool holds) {
  if (!holds) throw Error("a basket is damaged");
}

template <class T>
std::int64_t numberAt(Bytes bytes, std::int64_t offset) {
  require(offset >= 0 && offset + std::int64_t{sizeof(T)} <= std::ssize(bytes));
  return boost::endian::endian_load<T, sizeof(T), boost::endian::order::big>(
      reinterpret_cast<const unsigned char*>(&bytes[offset]));
}

constexpr std::size_t blockHeaderBytes = 9;

/// Returns whether the block fills `plain`. ROOT would make a new context for each block of zstd,
/// which in a virtual machine takes longer than to unpack a small one.
bool unpackBlock(unsigned char* block, int blockBytes, unsigned char* plain, int plainBytes) {
  if (block[0] == 'Z' && block[1] == 'S') {
    thread_local const std::unique_ptr<ZSTD_DCtx, std::size_t (*)(ZSTD_DCtx*)> context(
        ZSTD_createDCtx(), ZSTD_freeDCtx);
    return std::cmp_equal(
        ZSTD_decompressDCtx(context.get(), plain, plainBytes, block + blockHeaderBytes,
                            blockBytes - blockHeaderBytes),
        plainBytes);
  }
  int made = 0;
  R__unzip(&blockBytes, block, &plainBytes, plain, &made);
  return made == plainBytes;
}

/// It grows a block at a time, so a size that the key only claims allocates nothing.
void decompress(Bytes packed, std::int64_t size, std::vector<std::byte>& plain) {
  for (std::int64_t done = 0; done < size;) {
    // Older releases of ROOT ask for a pointer through which they could write.
    auto* source = reinterpret_cast<unsigned char*>(const_cast<std::byte*>(packed.data()));
    int packedBytes = 0, plainBytes = 0;
    require(packed.size() > blockHeaderBytes &&
            R__unzip_header(&packedBytes, source, &plainBytes) == 0 &&
            packedBytes <= std::ssize(packed) && plainBytes > 0 && plainBytes <= size - done);
    if (std::ssize(plain) < done + plainBytes) plain.resize(done + plainBytes);
    require(unpackBlock(source, packedBytes, reinterpret_cast<unsigned char*>(&plain[done]),
                        plainBytes));
    packed = packed.subspan(packedBytes);
    done += plainBytes;
  }
}

template <class Word>
void swapWords(Bytes from, std::byte* to) {
  for (std::size_t at = 0; at < from.size(); at += sizeof(Word)) {
    Word word;
    std::memcpy(&word, from.data() + at, sizeof word);
    word = boost::endian::big_to_native(word);
    std::memcpy(to + at, &word, sizeof word);
  }
}

void copySwapped(Bytes from, int width, std::byte* to) {
  switch (width) {
    case 2: swapWords<std::uint16_t>(from, to); break;
    case 4: swapWords<std::uint32_t>(from, to); break;
    case 8: swapWords<std::uint64_t>(from, to); break;
    default: std::ranges::copy(from, to);
  }
}

/// The bytes of one entry's values.
Bytes valuesIn(Bytes entry, const EntryLayout& layout) {
  constexpr int vectorHeaderBytes = 10;
  if (layout.isVector) {
    const std::int64_t length = numberAt<std::int32_t>(entry, vectorHeaderBytes - 4);
    require(length * layout.width == std::ssize(entry) - vectorHeaderBytes);
    return entry.subspan(vectorHeaderBytes);
  }
  const std::int64_t bytes = std::int64_t{layout.length} * layout.width;
  require(layout.offset + bytes <= std::ssize(entry));
  return entry.subspan(layout.offset, bytes);
}

}  // namespace

// A record is a key and then the data, which may be compressed. The key ends with the number of
// entries, the end of their bytes, and a flag. A table of their starts may follow those bytes.
void Basket::unpack(Bytes record, std::int64_t count) {
  entries = count;
  constexpr int sizeAt = 6, keyBytesAt = 14, entriesFromEnd = 9, lastFromEnd = 5;
  const std::int64_t size = numberAt<std::int32_t>(record, sizeAt);
  const std::int64_t keyBytes = numberAt<std::int16_t>(record, keyBytesAt);
  const std::int64_t end = numberAt<std::int32_t>(record, keyBytes - lastFromEnd) - keyBytes;
  require(numberAt<std::int32_t>(record, 0) == std::ssize(record) &&
          keyBytes <= std::ssize(record) &&
          numberAt<std::int32_t>(record, keyBytes - entriesFromEnd) == entries && end >= 0 &&
          end <= size);
  const Bytes stored = record.subspan(keyBytes);
  if (size > std::ssize(stored)) {
    decompress(stored, size, data);
  } else {
    data.assign(stored.begin(), stored.end());
  }
  require(end == size || end + 4 + 4 * entries <= size);
  starts.resize(end < size ? entries : 0);
  const auto* table = reinterpret_cast<const unsigned char*>(data.data()) + end;
  for (std::int64_t& start : starts) start = boost::endian::load_big_s32(table += 4) - keyBytes;
  data.resize(end);
}

Bytes Basket::entryAt(std::int64_t entry) const {
  const std::int64_t size = std::ssize(data);
  if (starts.empty()) return Bytes(data).subspan(entry * (size / entries), size / entries);
  const std::int64_t start = starts[entry], end = entry + 1 < entries ? starts[entry + 1] : size;
  require(start >= 0 && start <= end && end <= size);
  return Bytes(data).subspan(start, end - start);
}

// Most branches of most files are such arrays, so this checks all entries at once.
void Basket::copyArraysTo(int width, columnar::Values& values) const {
  const int shift = std::countr_zero(static_cast<unsigned>(width));
  values.offsets.resize(entries + 1);
  std::int64_t* offset = values.offsets.data();
  std::int64_t previous = 0, allBits = 0;  // Those of the entries' sizes.
  const auto add = [&](std::int64_t start) {
    allBits |= start - previous;
    previous = start;
    *offset++ = start >> shift;
  };
  for (const std::int64_t start : starts) add(start);
  add(std::ssize(data));
  require(starts[0] == 0 && allBits >= 0 && (allBits & (width - 1)) == 0);
  for (std::int64_t entry = 0; allBits > limits::eventRows && entry < entries; ++entry)
    columnar::checkListLength(values.offsets[entry + 1] - values.offsets[entry]);
  values.makeRoom(data.size());
  copySwapped(data, width, values.bytes.data());
}

void Basket::copyTo(const EntryLayout& layout, columnar::Values& values) const {
  const std::int64_t size = std::ssize(data), stride = size / entries;
  if (starts.empty() && layout.length == 0)
    throw Error(
        "its baskets do not say where their entries begin; write it without kGenerateOffsetMap");
  require(!starts.empty() || (stride > 0 && stride * entries == size));
  if (!layout.isVector && layout.length == 0) {
    copyArraysTo(layout.width, values);
    return;
  }
  const bool dense = !layout.isVector && stride == std::int64_t{layout.length} * layout.width;
  values.offsets.assign(layout.isList ? entries + 1 : 0, 0);
  values.makeRoom(size);
  std::int64_t copied = 0;
  const int shift = std::countr_zero(static_cast<unsigned>(layout.width));
  for (std::int64_t entry = 0; entry < entries && (layout.isList || !dense); ++entry) {
    const Bytes own = valuesIn(entryAt(entry), layout);
    require(copied + std::ssize(own) <= size);
    if (!dense) copySwapped(own, layout.width, values.bytes.data() + copied);
    copied += std::ssize(own);
    if (layout.isList) values.offsets[entry + 1] = copied >> shift;
    if (std::ssize(own) > limits::eventRows) columnar::checkListLength(std::ssize(own) >> shift);
  }
  if (!dense) {
    values.bytes.resize(copied);
    return;
  }
  require(layout.isList ? copied == size : stride * entries == size);
  copySwapped(data, layout.width, values.bytes.data());
}

}  // namespace convoy::root_format
