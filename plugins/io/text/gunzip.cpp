#include "io/text/gunzip.hpp"

#include <algorithm>

#include <convoy/error.hpp>

namespace convoy::text {

using namespace std::literals;

Gunzip::Gunzip() : text_(256 << 10) { isal_inflate_init(&stream_); }

std::string_view Gunzip::unpack(std::string_view& packed) {
  stream_.next_out = reinterpret_cast<std::uint8_t*>(text_.data());
  stream_.avail_out = text_.size();
  do {
    if (place_ == Place::BetweenMembers) {  // Padding holds no data.
      packed.remove_prefix(std::min(packed.find_first_not_of("\0\t\n\r "sv), packed.size()));
      if (packed.empty()) break;
      if (packed[0] != '\x1f') throw Error("the gzip stream is followed by data that is not gzip");
      beginMember();
    }
    stream_.next_in = reinterpret_cast<std::uint8_t*>(const_cast<char*>(packed.data()));
    stream_.avail_in = packed.size();
    if (!advance()) throw Error("the gzip stream is damaged");
    packed.remove_prefix(packed.size() - stream_.avail_in);
  } while (stream_.avail_out == text_.size() && !packed.empty());
  return {text_.data(), text_.size() - stream_.avail_out};
}

void Gunzip::beginMember() {
  isal_inflate_reset(&stream_);
  stream_.crc_flag = ISAL_GZIP_NO_HDR_VER;
  isal_gzip_header_init(&header_);
  place_ = Place::InHeader;
}

// The library could read the header by itself, but forgets its flags if the input pauses within it.
bool Gunzip::advance() {
  if (place_ == Place::InHeader) {
    const int status = isal_read_gzip_header(&stream_, &header_);
    if (status != ISAL_DECOMP_OK) return status == ISAL_END_INPUT;
    place_ = Place::InData;
  }
  if (isal_inflate(&stream_) != ISAL_DECOMP_OK) return false;
  if (stream_.block_state == ISAL_BLOCK_FINISH) place_ = Place::BetweenMembers;
  return true;
}

void Gunzip::finish() const {
  if (place_ != Place::BetweenMembers) throw Error("the gzip stream is truncated");
}

}  // namespace convoy::text
