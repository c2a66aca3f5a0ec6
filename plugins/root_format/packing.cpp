#include "root_format/packing.hpp"

#include <bit>
#include <boost/endian/conversion.hpp>
#include <cstring>

namespace convoy::root_format {

namespace {

template <class Word>
void swapWords(std::span<std::byte> bytes) {
  for (std::size_t at = 0; at + sizeof(Word) <= bytes.size(); at += sizeof(Word)) {
    Word word;
    std::memcpy(&word, &bytes[at], sizeof word);
    word = boost::endian::big_to_native(word);
    std::memcpy(&bytes[at], &word, sizeof word);
  }
}

double valueAt(const Packing& packing, const unsigned char* bytes) {
  if (packing.kind == Packing::Kind::Scaled)
    return boost::endian::load_big_u32(bytes) / packing.factor + packing.least;
  if (packing.kind == Packing::Kind::AsFloat)
    return std::bit_cast<float>(boost::endian::load_big_u32(bytes));
  constexpr int mantissaBits = 23;
  const std::uint32_t stored = boost::endian::load_big_u16(bytes + 1),
                      sign = 1U << (packing.bits + 1);
  const auto size = std::bit_cast<float>(std::uint32_t{bytes[0]} << mantissaBits |
                                         (stored & (sign - 1)) << (mantissaBits - packing.bits));
  return (stored & sign) != 0 ? -size : size;
}

}  // namespace

void unpackNumbers(const Packing& packing, ColumnType type, std::int64_t count,
                   std::vector<std::byte>& bytes) {
  const int width = widthOf(type);
  if (packing.kind == Packing::Kind::None) {
    const std::span values = std::span(bytes).first(count * width);
    if (width == 2) swapWords<std::uint16_t>(values);
    if (width == 4) swapWords<std::uint32_t>(values);
    if (width == 8) swapWords<std::uint64_t>(values);
    return;
  }
  // No value is narrower than in the file, so from the last to the first none is overwritten
  // unread.
  bytes.resize(count * width);
  for (std::int64_t index = count - 1; index >= 0; --index) {
    const double value = valueAt(
        packing, reinterpret_cast<const unsigned char*>(&bytes[index * packing.width(type)]));
    const auto narrow = static_cast<float>(value);
    std::memcpy(&bytes[index * width],
                type == ColumnType::Float ? static_cast<const void*>(&narrow) : &value, width);
  }
}

void ElementChoice::apply(int width, io::Values& values) const {
  if (stride == 1) return;
  for (std::int64_t& offset : values.offsets) {
    if (offset % stride != 0) throw Error("a list of arrays ends within one");
    offset /= stride;
  }
  for (std::int64_t row = 0; row < values.offsets.back(); ++row)
    std::memmove(&values.bytes[row * width], &values.bytes[(row * stride + element) * width],
                 width);
}

}  // namespace convoy::root_format
