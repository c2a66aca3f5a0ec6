// The first bytes of the input choose a branch's layout, and the rest is the record of its basket.
// An input that begins as a ROOT file does is read as that file's lists of keys instead.
#include "root_format/basket.hpp"

#include <algorithm>

#include "memory_file.hpp"
#include "root_format/keys.hpp"

namespace convoy::test {
namespace {

using root_format::EntryLayout;
constexpr std::size_t choiceBytes = 6;

/// Any layout that a tree can have.
EntryLayout layoutOf(std::span<const std::uint8_t> choice) {
  using Kind = root_format::Packing::Kind;
  EntryLayout layout{.type = static_cast<ColumnType>(choice[0] % 11), .length = choice[1] % 4};
  layout.isList = layout.length != 1;
  layout.isVector = layout.length == 0 && (choice[1] & 4) != 0;
  if (layout.type == ColumnType::Float || layout.type == ColumnType::Double)
    layout.packing = {static_cast<Kind>(choice[0] >> 6), 3, -1, 2 + (choice[1] >> 4) % 13};
  if (layout.isVector) return layout;
  layout.before = choice[2] % 16;
  layout.after = choice[2] >> 4 & 7;
  if (layout.length > 0 && choice[2] >= 128) layout.before = EntryLayout::varying;
  if (layout.length == 0)
    layout.choice = {1 + choice[3] % 4, (choice[3] >> 2) % (1 + choice[3] % 4)};
  return layout;
}

/// Aborts unless the values are as a reader of chunks takes them to be.
void decodeBasket(std::span<const std::uint8_t> input) {
  const EntryLayout layout = layoutOf(input);
  const std::int64_t entries = 1 + input[4] + 256 * input[5];
  const auto record = std::as_bytes(input.subspan(choiceBytes));
  io::Values values;
  root_format::Basket(record, entries, values).decode(layout);
  const std::int64_t bytes = values.offsetOf(entries) * widthOf(layout.type);
  if (std::ssize(values.offsets) != (layout.isList ? entries + 1 : 0) || values.offsetOf(0) != 0 ||
      !std::ranges::is_sorted(values.offsets) || std::ssize(values.bytes) < bytes)
    std::abort();
}

}  // namespace
}  // namespace convoy::test

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) try {
  using namespace convoy;
  if (std::string_view(reinterpret_cast<const char*>(data), size).starts_with("root")) {
    const root_format::Keys keys(*io::openBytes(test::memoryFile(data, size)[0]), true);
  } else if (size >= test::choiceBytes) {
    test::decodeBasket({data, size});
  }
  return 0;
} catch (const convoy::Error&) {
  return 0;
}
