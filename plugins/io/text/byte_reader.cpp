#include "io/text/byte_reader.hpp"

#include <archive.h>
#include <cstring>
#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <convoy/error.hpp>

#include "io/text/gunzip.hpp"

namespace convoy::text {

Descriptor::Descriptor(int result) : number(result) {
  if (number < 0) throw Error(std::strerror(errno));
}

Descriptor::~Descriptor() { close(number); }

ByteReader::ByteReader(const std::string& path, const std::atomic<bool>& cancelled)
    : cancelled_(cancelled),
      descriptor_{isStandardInput(path) ? dup(STDIN_FILENO)
                                        : open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC)},
      standardInput_(isStandardInput(path)),
      buffer_(256 << 10),
      archive_(archive_read_new(), archive_read_free) {
  struct stat status{};
  if (fstat(descriptor_.number, &status) != 0) throw Error(std::strerror(errno));
  pipe_ = !S_ISREG(status.st_mode);
  size_ = status.st_size;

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
      *bytes = some.data();
      return std::ssize(some);
    } catch (...) {
      self.error_ = std::current_exception();
      return -1;
    }
  };
  check(archive_read_open(archive_.get(), this, nullptr, supply, nullptr));
  archive_entry* entry = nullptr;
  empty_ = check(archive_read_next_header(archive_.get(), &entry)) == ARCHIVE_EOF;
}

ByteReader::~ByteReader() = default;

std::string_view ByteReader::next() {
  const void* bytes = nullptr;
  std::size_t size = 0;
  la_int64_t offset = 0;
  if (empty_ ||
      check(archive_read_data_block(archive_.get(), &bytes, &size, &offset)) == ARCHIVE_EOF)
    return {};
  return {static_cast<const char*>(bytes), size};
}

double ByteReader::progress() const {
  return pipe_ || size_ == 0
             ? 0
             : static_cast<double>(bytesRead_ - packed_.size()) / static_cast<double>(size_);
}

bool ByteReader::isPlainFile() const {
  return !pipe_ && !standardInput_ && gunzip_ == nullptr &&
         archive_filter_code(archive_.get(), 0) == ARCHIVE_FILTER_NONE;
}

std::string_view ByteReader::supply() {
  for (;;) {
    if (gunzip_ != nullptr) {
      if (const std::string_view text = gunzip_->unpack(packed_); !text.empty()) return text;
    }
    const bool first = bytesRead_ == 0;
    const std::string_view bytes = readSome();
    if (first && bytes.starts_with('\x1f')) gunzip_ = std::make_unique<Gunzip>();
    if (gunzip_ == nullptr) return bytes;
    if (bytes.empty()) {
      gunzip_->finish();
      return bytes;
    }
    packed_ = bytes;
  }
}

std::string_view ByteReader::readSome() {
  constexpr int milliseconds = 50;
  for (pollfd input{descriptor_.number, POLLIN, 0}; !cancelled_;) {
    if (poll(&input, 1, milliseconds) <= 0) continue;
    if (const ssize_t count = read(input.fd, buffer_.data(), buffer_.size()); count >= 0) {
      stamp_.check();
      bytesRead_ += count;
      return {buffer_.data(), static_cast<std::size_t>(count)};
    }
    if (errno != EAGAIN && errno != EINTR) throw Error(std::strerror(errno));
  }
  return {};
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
