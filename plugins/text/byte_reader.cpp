#include "text/byte_reader.hpp"

#include <archive.h>
#include <cstring>
#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include <convoy/error.hpp>

namespace convoy::text {

ByteReader::Descriptor::~Descriptor() { close(number); }

ByteReader::ByteReader(const std::string& path, const std::atomic<bool>& cancelled)
    : cancelled_(cancelled),
      descriptor_{path == "/dev/stdin" ? dup(STDIN_FILENO)
                                       : open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC)},
      buffer_(256 << 10),
      file_(nullptr, gzclose),
      archive_(archive_read_new(), archive_read_free) {
  struct stat status{};
  if (descriptor_.number < 0 || fstat(descriptor_.number, &status) != 0)
    throw Error(std::strerror(errno));
  // libarchive does not verify gzip's checksum, and zlib cannot hand over what a pipe has so far.
  if (S_ISREG(status.st_mode)) file_.reset(gzdopen(dup(descriptor_.number), "rb"));
  size_ = static_cast<double>(status.st_size);

  archive_read_support_filter_gzip(archive_.get());
  archive_read_support_filter_zstd(archive_.get());
  archive_read_support_format_raw(archive_.get());
  archive_read_support_format_empty(archive_.get());
  const auto supply = [](archive* /*reader*/, void* data, const void** bytes) -> la_ssize_t {
    auto& self = *static_cast<ByteReader*>(data);
    *bytes = self.buffer_.data();
    try {
      return static_cast<la_ssize_t>(self.isPipe() ? self.readPipe() : self.readFile());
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
  return isPipe() || size_ == 0 ? 0 : static_cast<double>(gzoffset(file_.get())) / size_;
}

std::size_t ByteReader::readFile() {
  const int count = gzread(file_.get(), buffer_.data(), buffer_.size());
  if (count > 0) return count;
  int status = Z_OK;
  gzerror(file_.get(), &status);
  if (status == Z_ERRNO) throw Error(std::strerror(errno));
  if (status != Z_OK)
    throw Error(status == Z_BUF_ERROR ? "the gzip stream is truncated"
                                      : "the gzip stream is damaged");
  return 0;
}

std::size_t ByteReader::readPipe() {
  constexpr int milliseconds = 50;
  for (pollfd pipe{descriptor_.number, POLLIN, 0}; !cancelled_;) {
    if (poll(&pipe, 1, milliseconds) <= 0) continue;
    if (const ssize_t count = read(pipe.fd, buffer_.data(), buffer_.size()); count >= 0)
      return count;
    if (errno != EAGAIN && errno != EINTR) throw Error(std::strerror(errno));
  }
  return 0;
}

int ByteReader::check(int status) const {
  if (error_) std::rethrow_exception(error_);
  if (status == ARCHIVE_OK || status == ARCHIVE_EOF) return status;
  const char* cause = archive_error_string(archive_.get());
  throw Error(std::string("cannot be unpacked: ") +
              (cause != nullptr ? cause : "the data is damaged"));
}

}  // namespace convoy::text
