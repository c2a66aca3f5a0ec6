#include "io/bytes/bytes.hpp"

#include "io/bytes/local_file.hpp"
#include "io/bytes/url_opener.hpp"

namespace convoy::io {

bool Bytes::beginsWith(std::string_view start) const {
  if (size() < std::ssize(start)) return false;
  std::string found(start.size(), '\0');
  read(0, std::as_writable_bytes(std::span(found)));
  return found == start;
}

std::shared_ptr<const Bytes> openBytes(const Address& address) {
  if (address.isRemote())
    return static_cast<const UrlOpener&>(urlReaderFor(address.url)).open(address.url);
  auto file = std::make_shared<const LocalFile>(address);
  if (file->isPipe()) throw Error("this format is read from a file, and not from a pipe");
  return file;
}

}  // namespace convoy::io
