#include "root_format/basket.hpp"

#include <bit>
#include <boost/endian/conversion.hpp>
#include <cstring>
#include <utility>

#include "io/limits.hpp"
#include "root_format/basket_record.hpp"

namespace convoy::root_format {

namespace {

/// The bytes of one entry's values.
Bytes valuesIn(Bytes entry, const EntryLayout& layout) {
  constexpr int vectorHeaderBytes = 10;
  const std::int64_t size = std::ssize(entry), width = layout.width();
  if (layout.isVector) {
    const std::int64_t length = numberAt<std::int32_t>(entry, vectorHeaderBytes - 4);
    require(length * width == size - vectorHeaderBytes);
    return entry.subspan(vectorHeaderBytes);
  }
  const std::int64_t bytes =
      layout.length > 0 ? layout.length * width : size - layout.before - layout.after;
  const std::int64_t start =
      layout.before != EntryLayout::varying ? layout.before : size - layout.after - bytes;
  require(start >= 0 && bytes >= 0 && start + bytes <= size && bytes % width == 0);
  return entry.subspan(start, bytes);
}

}  // namespace

Basket::Basket(Bytes bytes, std::int64_t entries, io::Values& values)
    : values_(values), entries_(entries) {
  const BasketRecord record(bytes, entries);
  record.unpack(values);
  size_ = record.entryBytes;
  starts_.resize(size_ < record.dataBytes ? entries : 0);
  const auto* table = reinterpret_cast<const unsigned char*>(values.bytes.data()) + size_;
  const auto keyBytes = static_cast<std::uint32_t>(record.keyBytes);
  for (std::uint32_t& start : starts_) start = boost::endian::load_big_u32(table += 4) - keyBytes;
}

Basket::Basket(Bytes data, std::vector<std::uint32_t> starts, std::int64_t entries,
               io::Values& values)
    : values_(values), entries_(entries), size_(std::ssize(data)), starts_(std::move(starts)) {
  values.bytes.assign(data.begin(), data.end());
}

void Basket::decode(const EntryLayout& layout) {
  if (starts_.empty() && layout.length == 0)
    throw Error(
        "its baskets do not say where their entries begin; write it without kGenerateOffsetMap");
  require(!starts_.empty() || (size_ > 0 && size_ % entries_ == 0));
  if (layout.isPlainArray()) {
    findArrays(layout.width());
  } else {
    gatherValues(layout);
  }
  layout.choice.apply(layout.width(), values_);
  unpackNumbers(layout.packing, layout.type, values_.offsetOf(entries_), values_.bytes);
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
    io::checkListLength(offsets[entry + 1] - offsets[entry]);
}

void Basket::gatherValues(const EntryLayout& layout) {
  const auto width = static_cast<std::uint32_t>(layout.width());
  values_.offsets.assign(layout.isList ? entries_ + 1 : 0, 0);
  if (!layout.isList && size_ == entries_ * width) return;
  for (std::int64_t entry = 0, gathered = 0; entry < entries_; ++entry) {
    const Bytes own = valuesIn(entryAt(entry), layout);
    const std::uint32_t count = static_cast<std::uint32_t>(own.size()) / width;
    if (count > 0) std::memmove(values_.bytes.data() + gathered * width, own.data(), own.size());
    gathered += count;
    if (layout.isList) values_.offsets[entry + 1] = gathered;
    if (count > limits::eventRows) io::checkListLength(count);
  }
}

}  // namespace convoy::root_format
