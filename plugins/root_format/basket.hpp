/// A TTree keeps each branch in *baskets*. ROOT reads those through a `TFile`, which serves one
/// thread, and one entry at a time unless the branch is flat. So Convoy asks ROOT where the baskets
/// lie, and has it decompress them, but takes the values out itself.
#pragma once

#include "io/tables/file.hpp"

namespace convoy::root_format {

/// Where an entry of a basket has a branch's values. They are big-endian.
struct EntryLayout {
  int width = 0;   ///< Of a value.
  int length = 1;  ///< The values of an entry, or 0 if that varies.
  bool isList = false;
  bool isVector = false;  ///< The values follow a header, which ends with their number.
  int offset = 0;         ///< The bytes of the branch's earlier leaves.
};

/// See `Chunk::unpackWithoutOffsets`. It takes the file's record of a basket whose entries are
/// nothing but values of that width.
std::int64_t unpackWithoutStarts(std::span<const std::byte> bytes, std::int64_t entries, int width,
                                 io::Values& values);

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
