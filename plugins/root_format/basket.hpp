/// A TTree keeps each branch in *baskets*. ROOT reads those through a `TFile`, which serves one
/// thread, and one entry at a time unless the branch is flat. So Convoy asks ROOT where the baskets
/// lie, and has it decompress them, but takes the values out itself.
#pragma once

#include "root_format/packing.hpp"

namespace convoy::root_format {

/// Where an entry of a basket has a branch's values. They are big-endian.
struct EntryLayout {
  static constexpr int varying = -1;

  /// Of a value in the file.
  int width() const { return packing.width(type); }
  /// Whether an entry is nothing but a varying number of ordinary values.
  bool isPlainArray() const {
    return length == 0 && !isVector && before == 0 && after == 0 &&
           packing.kind == Packing::Kind::None;
  }

  ColumnType type = ColumnType::Double;
  Packing packing{};
  int length = 1;  ///< The values of an entry, or 0 if that varies.
  bool isList = false;
  bool isVector = false;  ///< The values follow a header, which ends with their number.
  /// The bytes of an entry before the values and after them. One may be `varying` if `length` is
  /// fixed.
  int before = 0, after = 0;
  ElementChoice choice{};
};

/// Turns one basket into `Values`. It works in their memory, so that the bytes are not copied.
class Basket {
 public:
  /// Each throws `Error` if the basket is damaged. This takes the file's record of it.
  Basket(std::span<const std::byte> bytes, std::int64_t entries, io::Values& values);
  /// This takes the bytes of the entries, and their starts unless all are of one size.
  Basket(std::span<const std::byte> data, std::vector<std::uint32_t> starts, std::int64_t entries,
         io::Values& values);

  /// Completes the values. Throws `Error` if the entries do not fit the layout.
  void decode(const EntryLayout& layout);

 private:
  std::span<const std::byte> entryAt(std::int64_t entry) const;
  /// For entries that are nothing but a varying number of values.
  void findArrays(int width);
  /// For all others. It moves their values together.
  void gatherValues(const EntryLayout& layout);

  io::Values& values_;
  std::int64_t entries_;
  std::int64_t size_;  ///< Of the entries, in bytes.
  std::vector<std::uint32_t> starts_;
};

}  // namespace convoy::root_format
