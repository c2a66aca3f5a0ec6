/// The steps that some branches need once their values are gathered.
#pragma once

#include "io/tables/chunked_file.hpp"

namespace convoy::root_format {

/// How a `Double32_t` or a `Float16_t` lies in a TTree.
struct Packing {
  enum class Kind : std::uint8_t {
    None,
    AsFloat,
    Scaled,     ///< An integer of 32 bits, which counts steps of 1 / `factor` from `least` on.
    Truncated,  ///< A float's exponent in a byte, and its sign and `bits` of its mantissa in two.
  };

  /// The bytes of a value in the file.
  int width(ColumnType type) const {
    return kind == Kind::None ? widthOf(type) : kind == Kind::Truncated ? 3 : 4;
  }

  Kind kind = Kind::None;
  double factor = 0, least = 0;
  int bits = 0;
};

/// Turns that many big-endian values into native ones of the `type`.
void unpackNumbers(const Packing& packing, ColumnType type, std::int64_t count,
                   std::vector<std::byte>& bytes);

/// Of a list whose rows are arrays of `stride` values, it keeps one `element` of each.
struct ElementChoice {
  /// Longer arrays are not read, since each element is a branch.
  static constexpr int mostElements = 1024;

  /// Throws `Error` if a list has a part of an array.
  void apply(int width, io::Values& values) const;

  int stride = 1, element = 0;
};

}  // namespace convoy::root_format
