#pragma once

#include "io/bytes/bytes.hpp"

class TTree;

namespace convoy::root_format {

/// A basket has a checksum only as a part of its compression, and ROOT leaves one uncompressed if
/// it would not shrink. So Convoy's trees list a checksum for each of those in their user's info.
class BasketChecksums {
 public:
  /// Takes the tree's list, unless it has none, or has been copied from another file with it.
  explicit BasketChecksums(TTree& tree);

  /// Writes all baskets of the tree to its file at `path`, and gives the tree its list.
  static void addTo(TTree& tree, const std::string& path);

  /// Throws `Error` if the record of a basket that is listed is damaged.
  void verify(std::int64_t offset, std::span<const std::byte> record) const;

 private:
  std::map<std::int64_t, std::uint32_t> byOffset_;
};

}  // namespace convoy::root_format
