#pragma once

#include <boost/crc.hpp>
#include <fmt/format.h>
#include <string>

namespace convoy::detail {

/// A fingerprint of a sequence of texts (CRC-64/XZ), the same on every machine and in every
/// release.
class Digest {
 public:
  Digest& add(std::string_view text) {
    crc_.process_bytes(text.data(), text.size());
    crc_.process_byte(0);
    return *this;
  }
  std::uint64_t value() const { return crc_.checksum(); }
  std::string hex() const { return fmt::format("{:016x}", value()); }

 private:
  boost::crc_optimal<64, 0x42F0E1EBA9EA3693, UINT64_MAX, UINT64_MAX, true, true> crc_;
};

}  // namespace convoy::detail
