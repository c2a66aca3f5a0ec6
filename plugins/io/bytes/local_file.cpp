#include "io/bytes/local_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <system_error>
#include <unistd.h>

namespace convoy::io {

LocalFile::LocalFile(const Address& address)
    : descriptor_(address.isStandardInput()
                      ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                      : open(address.name.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC)) {
  if (descriptor_ < 0) throw Error(std::generic_category().message(errno));
  fstat(descriptor_, &opened_);
}

LocalFile::~LocalFile() { close(descriptor_); }

void LocalFile::read(std::int64_t offset, std::span<std::byte> bytes) const {
  while (!bytes.empty()) {
    const ssize_t got = pread(descriptor_, bytes.data(), bytes.size(), offset);
    if (got < 0 && errno == EINTR) continue;
    if (got < 0) throw Error(std::generic_category().message(errno));
    if (got == 0) {
      checkUnchanged();
      throw Error(fmt::format("the file is truncated, and has no byte {}", offset));
    }
    offset += got;
    bytes = bytes.subspan(got);
  }
}

void LocalFile::checkUnchanged() const {
  struct stat now{};
  if (isPipe() || fstat(descriptor_, &now) != 0) return;
  if (now.st_size < opened_.st_size)
    throw Error("the file has become shorter while it was being read, and so is truncated");
  if (now.st_size != opened_.st_size || now.st_mtim.tv_sec != opened_.st_mtim.tv_sec ||
      now.st_mtim.tv_nsec != opened_.st_mtim.tv_nsec)
    throw Error(
        "the file has changed while it was being read; wait until it is complete, or use a pipe");
}

}  // namespace convoy::io
