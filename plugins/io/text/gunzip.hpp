#pragma once

#include <string_view>
#include <vector>
#include <zlib.h>

namespace convoy::text {

/// Unpacks gzip members that follow one another. libarchive does not verify their checksums, and
/// both it and zlib's `gzread` drop in silence whatever follows the last.
class Gunzip {
 public:
  Gunzip();
  Gunzip(const Gunzip&) = delete;
  Gunzip& operator=(const Gunzip&) = delete;
  ~Gunzip();

  /// Takes bytes off `packed`, and returns what they give, which is valid until the next call. That
  /// is empty only once `packed` is used up. Throws `Error`.
  std::string_view unpack(std::string_view& packed);
  /// Throws `Error` unless the input may end here.
  void finish() const;

 private:
  z_stream stream_{};
  std::vector<char> text_;
  bool betweenMembers_ = false;
};

}  // namespace convoy::text
