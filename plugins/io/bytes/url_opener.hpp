#pragma once

#include <convoy/services/url_reader.hpp>

#include "io/bytes/transport.hpp"

namespace convoy::io {

/// What a plugin for a scheme of URLs returns from `convoyUrlReader`.
class UrlOpener final : public UrlReader {
 public:
  using Connect = std::unique_ptr<Transport> (*)(const std::string& url);

  explicit UrlOpener(Connect connect) : connect_(connect) {}

  Glance glanceAt(const std::string& url, std::size_t bytes) const override;
  std::shared_ptr<const Bytes> open(const std::string& url) const;

 private:
  Connect connect_;
};

}  // namespace convoy::io
