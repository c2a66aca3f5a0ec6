#include "io/tables/file.hpp"

#include <cstring>
#include <fcntl.h>
#include <filesystem>
#include <fmt/format.h>
#include <unistd.h>

#include "io/limits.hpp"
#include "io/text/text_writer.hpp"

namespace convoy::io {

namespace {

int openChecked(const std::string& path, std::string_view magic, const std::string& format) {
  if (!std::filesystem::is_regular_file(path))
    throw Error(format + " is read from a file, and not from a pipe");
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) throw Error(std::strerror(errno));
  if (text::fileBeginsWith(path, magic)) return descriptor;
  close(descriptor);
  throw Error("it is not a " + format + " file; 'convoy inspect' tells what it is");
}

}  // namespace

std::string Branch::describeType() const {
  if (shape == Shape::Other) return otherType;
  return fmt::format("{}{}", shape == Shape::Scalar ? "" : "a list of ", typeName(type));
}

File::File(std::string path, std::string_view magic, const std::string& format)
    : path(std::move(path)),
      descriptor_(openChecked(this->path, magic, format)),
      stamp_(descriptor_) {}

File::~File() { close(descriptor_); }

void File::read(std::int64_t offset, std::span<std::byte> bytes) const {
  while (!bytes.empty()) {
    const ssize_t got = pread(descriptor_, bytes.data(), bytes.size(), offset);
    if (got < 0 && errno == EINTR) continue;
    if (got < 0) throw Error(std::strerror(errno));
    if (got == 0) throw Error(fmt::format("the file is truncated, and has no byte {}", offset));
    offset += got;
    bytes = bytes.subspan(got);
  }
}

void checkListLength(std::int64_t length) {
  if (length < 0 || length > limits::eventRows)
    throw Error(fmt::format("an event has {} values; the limit is {}", length, limits::eventRows));
}

}  // namespace convoy::io
