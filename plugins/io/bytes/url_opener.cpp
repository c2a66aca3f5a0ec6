#include "io/bytes/url_opener.hpp"

#include <fmt/format.h>

#include "io/bytes/remote_file.hpp"

namespace convoy::io {

UrlReader::Glance UrlOpener::glanceAt(const std::string& url, std::size_t bytes) const {
  const RemoteFile file(url, connect_(url));
  Glance glance{fmt::format("{} bytes, {}", file.size(), file.version().tag),
                std::string(std::min<std::size_t>(bytes, file.size()), '\0')};
  file.read(0, std::as_writable_bytes(std::span(glance.start)));
  return glance;
}

std::shared_ptr<const Bytes> UrlOpener::open(const std::string& url) const {
  return std::make_shared<RemoteFile>(url, connect_(url));
}

}  // namespace convoy::io
