/// A TTree keeps each branch in *baskets*. ROOT reads those through a `TFile`, which serves one
/// thread, and one entry at a time unless the branch is flat. So Convoy asks ROOT where the baskets
/// lie, and has it decompress them, but takes the values out itself.
#pragma once

#include "columnar/file.hpp"

namespace convoy::root_format {

/// Where an entry of a basket has a branch's values. They are big-endian.
struct EntryLayout {
  int width = 0;   ///< Of a value.
  int length = 1;  ///< The values of an entry, or 0 if that varies.
  bool isList = false;
  bool isVector = false;  ///< The values follow a header, which ends with their number.
  int offset = 0;         ///< The bytes of the branch's earlier leaves.
};

struct Basket {
  /// Becomes the basket that the file has as `record`, in the memory that it has already. Throws
  /// `Error` if the record is damaged.
  void unpack(std::span<const std::byte> record, std::int64_t count);

  std::span<const std::byte> entryAt(std::int64_t entry) const;
  /// Throws `Error` if the entries do not fit the layout.
  void copyTo(const EntryLayout& layout, columnar::Values& values) const;
  /// The same for entries that are nothing but a varying number of values.
  void copyArraysTo(int width, columnar::Values& values) const;

  std::int64_t entries = 0;
  std::vector<std::byte> data;
  std::vector<std::int64_t> starts;  ///< Of the entries in `data`. Empty if all are of one size.
};

}  // namespace convoy::root_format
