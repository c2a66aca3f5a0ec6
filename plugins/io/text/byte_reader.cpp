#include "io/text/byte_reader.hpp"

#include <archive.h>

#include <convoy/error.hpp>

#include "io/text/gunzip.hpp"

namespace convoy::text {

ByteReader::ByteReader(const io::Address& address, const std::atomic<bool>& cancelled)
    : stream_(address, cancelled),
      onlyInOrder_(isPipe() || address.isStandardInput() || address.isRemote()),
      archive_(archive_read_new(), archive_read_free) {
  archive_read_support_filter_gzip(archive_.get());  // For a file that was packed twice.
  archive_read_support_filter_zstd(archive_.get());
  archive_read_support_filter_xz(archive_.get());
  archive_read_support_filter_bzip2(archive_.get());
  archive_read_support_format_raw(archive_.get());
  archive_read_support_format_empty(archive_.get());
  const auto supply = [](archive* /*reader*/, void* data, const void** bytes) -> la_ssize_t {
    auto& self = *static_cast<ByteReader*>(data);
    try {
      const std::string_view some = self.supply();
      self.supplied_ += std::ssize(some);
      *bytes = some.data();
      return std::ssize(some);
    } catch (...) {
      self.error_ = std::current_exception();
      return -1;
    }
  };
  check(archive_read_open(archive_.get(), this, nullptr, supply, nullptr));
  archive_entry* entry = nullptr;
  ended_ = check(archive_read_next_header(archive_.get(), &entry)) == ARCHIVE_EOF;
}

ByteReader::~ByteReader() = default;

std::string_view ByteReader::next() {
  const void* bytes = nullptr;
  std::size_t size = 0;
  la_int64_t offset = 0;
  if (ended_) return {};
  ended_ = check(archive_read_data_block(archive_.get(), &bytes, &size, &offset)) == ARCHIVE_EOF;
  // libarchive takes whatever is not bzip2 for the end of a bzip2 file.
  if (ended_ && archive_filter_bytes(archive_.get(), -1) < supplied_)
    throw Error("cannot be unpacked: its compressed data is followed by other bytes");
  return {static_cast<const char*>(bytes), size};
}

double ByteReader::progress() const {
  const std::int64_t size = isPipe() ? 0 : stream_.file()->size();
  return size > 0 ? static_cast<double>(stream_.position() - std::ssize(packed_)) /
                        static_cast<double>(size)
                  : 0;
}

std::shared_ptr<const io::Bytes> ByteReader::plainFile() const {
  const bool packed =
      gunzip_ != nullptr || archive_filter_code(archive_.get(), 0) != ARCHIVE_FILTER_NONE;
  return packed || onlyInOrder_ ? nullptr : stream_.file();
}

std::string_view ByteReader::supply() {
  for (;;) {
    if (gunzip_ != nullptr) {
      if (const std::string_view text = gunzip_->unpack(packed_); !text.empty()) return text;
    }
    const bool first = stream_.position() == 0;
    const std::string_view bytes = stream_.next();
    if (first && bytes.starts_with('\x1f')) gunzip_ = std::make_unique<Gunzip>();
    if (gunzip_ == nullptr) return bytes;
    if (bytes.empty()) {
      gunzip_->finish();
      return bytes;
    }
    packed_ = bytes;
  }
}

int ByteReader::check(int status) const {
  if (error_) std::rethrow_exception(error_);
  if (status == ARCHIVE_OK || status == ARCHIVE_EOF) return status;
  const char* given = archive_error_string(archive_.get());
  const std::string cause = given != nullptr ? given : "the data is damaged";
  // libarchive has no setting for zstd's window, and stops at the 128 MiB of a plain --long.
  const bool window = cause.find("too much memory") != std::string::npos;
  throw Error("cannot be unpacked: " + cause +
              (window ? "; pipe it in through 'zstd -dc --long=31'" : ""));
}

}  // namespace convoy::text
