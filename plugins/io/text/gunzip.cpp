#include "io/text/gunzip.hpp"

#include <algorithm>
#include <new>

#include <convoy/error.hpp>

namespace convoy::text {

using namespace std::literals;

Gunzip::Gunzip() : text_(256 << 10) {
  constexpr int gzipOnly = 16;
  if (inflateInit2(&stream_, MAX_WBITS + gzipOnly) != Z_OK) throw std::bad_alloc();
}

Gunzip::~Gunzip() { inflateEnd(&stream_); }

std::string_view Gunzip::unpack(std::string_view& packed) {
  stream_.next_out = reinterpret_cast<Bytef*>(text_.data());
  stream_.avail_out = text_.size();
  do {
    if (betweenMembers_) {  // Padding holds no data.
      packed.remove_prefix(std::min(packed.find_first_not_of("\0\t\n\r "sv), packed.size()));
      if (packed.empty()) break;
      if (packed[0] != '\x1f') throw Error("the gzip stream is followed by data that is not gzip");
      inflateReset(&stream_);
    }
    stream_.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(packed.data()));
    stream_.avail_in = packed.size();
    const int status = inflate(&stream_, Z_NO_FLUSH);
    if (status != Z_OK && status != Z_STREAM_END && status != Z_BUF_ERROR)
      throw Error("the gzip stream is damaged");
    packed.remove_prefix(packed.size() - stream_.avail_in);
    betweenMembers_ = status == Z_STREAM_END;
  } while (stream_.avail_out == text_.size() && !packed.empty());
  return {text_.data(), text_.size() - stream_.avail_out};
}

void Gunzip::finish() const {
  if (!betweenMembers_) throw Error("the gzip stream is truncated");
}

}  // namespace convoy::text
