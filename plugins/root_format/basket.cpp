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
void decompress(Bytes packed, std::int64_t size, columnar::Values& values) {
  std::vector<std::byte>& plain = values.bytes;
  for (std::int64_t done = 0; done < size;) {
    // Older releases of ROOT ask for a pointer through which they could write.
    auto* source = reinterpret_cast<unsigned char*>(const_cast<std::byte*>(packed.data()));
    int packedBytes = 0, plainBytes = 0;
    require(packed.size() > blockHeaderBytes &&
            R__unzip_header(&packedBytes, source, &plainBytes) == 0 &&
            packedBytes <= std::ssize(packed) && plainBytes > 0 && plainBytes <= size - done);
    if (done == 0 && std::ssize(plain) < plainBytes) values.makeRoom(plainBytes);
    if (std::ssize(plain) < done + plainBytes) plain.resize(done + plainBytes);
    require(unpackBlock(source, packedBytes, reinterpret_cast<unsigned char*>(&plain[done]),
                        plainBytes));
    packed = packed.subspan(packedBytes);
    done += plainBytes;
  }
}

template <class Word>
void swapWords(std::span<std::byte> bytes) {
  for (std::size_t at = 0; at + sizeof(Word) <= bytes.size(); at += sizeof(Word)) {
    Word word;
    std::memcpy(&word, &bytes[at], sizeof word);
    word = boost::endian::big_to_native(word);
    std::memcpy(&bytes[at], &word, sizeof word);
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
Basket::Basket(Bytes record, std::int64_t entries, columnar::Values& values)
    : values_(values), entries_(entries) {
  constexpr int sizeAt = 6, keyBytesAt = 14, entriesFromEnd = 9, lastFromEnd = 5;
  const std::int64_t whole = numberAt<std::int32_t>(record, sizeAt);
  const std::int64_t keyBytes = numberAt<std::int16_t>(record, keyBytesAt);
  size_ = numberAt<std::int32_t>(record, keyBytes - lastFromEnd) - keyBytes;
  require(numberAt<std::int32_t>(record, 0) == std::ssize(record) &&
          keyBytes <= std::ssize(record) &&
          numberAt<std::int32_t>(record, keyBytes - entriesFromEnd) == entries && size_ >= 0 &&
          size_ <= whole);
  const Bytes stored = record.subspan(keyBytes);
  if (whole > std::ssize(stored)) {
    decompress(stored, whole, values);
  } else {
    values.makeRoom(stored.size());
    std::ranges::copy(stored, values.bytes.begin());
  }
  require(size_ == whole || size_ + 4 + 4 * entries <= whole);
  starts_.resize(size_ < whole ? entries : 0);
  const auto* table = reinterpret_cast<const unsigned char*>(values.bytes.data()) + size_;
  for (std::uint32_t& start : starts_)
    start = boost::endian::load_big_u32(table += 4) - static_cast<std::uint32_t>(keyBytes);
}

Basket::Basket(Bytes data, std::vector<std::uint32_t> starts, std::int64_t entries,
               columnar::Values& values)
    : values_(values), entries_(entries), size_(std::ssize(data)), starts_(std::move(starts)) {
  values.bytes.assign(data.begin(), data.end());
}

void Basket::decode(const EntryLayout& layout) {
  if (starts_.empty() && layout.length == 0)
    throw Error(
        "its baskets do not say where their entries begin; write it without kGenerateOffsetMap");
  require(!starts_.empty() || (size_ > 0 && size_ % entries_ == 0));
  if (!layout.isVector && layout.length == 0) {
    findArrays(layout.width);
  } else {
    gatherValues(layout);
  }
  const std::span bytes = std::span(values_.bytes).first(values_.offsetOf(entries_) * layout.width);
  if (layout.width == 2) swapWords<std::uint16_t>(bytes);
  if (layout.width == 4) swapWords<std::uint32_t>(bytes);
  if (layout.width == 8) swapWords<std::uint64_t>(bytes);
}

Bytes Basket::entryAt(std::int64_t entry) const {
  const Bytes data = values_.bytes;
  if (starts_.empty()) return data.subspan(entry * (size_ / entries_), size_ / entries_);
  const std::int64_t start = starts_[entry],
                     end = entry + 1 < entries_ ? starts_[entry + 1] : size_;
  require(start <= end && end <= size_);
  return data.subspan(start, end - start);
}

// Most branches of most files are such arrays, so this checks all entries at once, in a loop that
// can be vectorised.
void Basket::findArrays(int width) {
  const int shift = std::countr_zero(static_cast<unsigned>(width));
  std::vector<std::int64_t>& offsets = values_.offsets;
  offsets.resize(entries_ + 1);
  std::uint32_t startBits = 0, sizeBits = size_ - starts_.back();
  for (std::size_t entry = 1; entry < starts_.size(); ++entry) {
    startBits |= starts_[entry];
    sizeBits |= starts_[entry] - starts_[entry - 1];
    offsets[entry] = starts_[entry] >> shift;
  }
  offsets.front() = 0;
  offsets.back() = size_ >> shift;
  require(starts_[0] == 0 && (startBits | sizeBits) <= INT32_MAX && (sizeBits & (width - 1)) == 0);
  for (std::int64_t entry = 0; sizeBits > limits::eventRows && entry < entries_; ++entry)
    columnar::checkListLength(offsets[entry + 1] - offsets[entry]);
}

void Basket::gatherValues(const EntryLayout& layout) {
  values_.offsets.assign(layout.isList ? entries_ + 1 : 0, 0);
  if (!layout.isList && size_ == entries_ * layout.width) return;
  const int shift = std::countr_zero(static_cast<unsigned>(layout.width));
  for (std::int64_t entry = 0, gathered = 0; entry < entries_; ++entry) {
    const Bytes own = valuesIn(entryAt(entry), layout);
    std::memmove(values_.bytes.data() + gathered, own.data(), own.size());
    gathered += std::ssize(own);
    if (layout.isList) values_.offsets[entry + 1] = gathered >> shift;
    if (std::ssize(own) > limits::eventRows) columnar::checkListLength(std::ssize(own) >> shift);
  }
}

}  // namespace convoy::root_format
