#pragma once

#include <cstdint>
#include <isa-l/igzip_lib.h>
#include <string_view>
#include <vector>

namespace convoy::text {

/// Unpacks gzip members that follow one another, with ISA-L. libarchive is several times slower,
/// does not verify their checksums, and drops in silence whatever follows the last.
class Gunzip {
 public:
  Gunzip();

  /// Takes bytes off `packed`, and returns what they give, which is valid until the next call. That
  /// is empty only once `packed` is used up. Throws `Error`.
  std::string_view unpack(std::string_view& packed);
  /// Throws `Error` unless the input may end here.
  void finish() const;

 private:
  enum class Place : std::uint8_t { BetweenMembers, InHeader, InData };

  void beginMember();
  /// Takes as much of the input as it can. Returns false if that is damaged.
  bool advance();

  inflate_state stream_{};
  isal_gzip_header header_{};
  std::vector<char> text_;
  Place place_ = Place::BetweenMembers;
};

}  // namespace convoy::text
