#include <boost/crc.hpp>
#include <fmt/format.h>

#include "http/client.hpp"
#include "io/bytes/url_opener.hpp"
#include "io/pool.hpp"

namespace convoy::http {

namespace {

class HttpTransport final : public io::Transport {
 public:
  explicit HttpTransport(std::string url) : url_(std::move(url)) {}

  // It asks for some bytes, since a signed URL holds for GET and not for HEAD. Many servers have no
  // entity tags, and their times count only seconds, so the file's two ends then stand in.
  Version version() override {
    std::array<std::byte, 2048> bytes{};
    const Reply reply = clients_.take()->getRange(url_, 0, bytes, cancelled);
    if (!first_) first_ = reply;
    boost::crc_32_type digest;
    digest.process_bytes(bytes.data(), reply.received);
    if (reply.entityTag.empty() && reply.fileSize > reply.received) {
      read(reply.fileSize - std::ssize(bytes), bytes);
      digest.process_bytes(bytes.data(), bytes.size());
    }
    for (const std::string& text : {reply.entityTag, reply.lastModified})
      digest.process_bytes(text.data(), text.size());
    return {reply.fileSize, fmt::format("version {:08x}", digest.checksum())};
  }

  void read(std::int64_t offset, std::span<std::byte> bytes) override {
    const Reply reply = clients_.take()->getRange(url_, offset, bytes, cancelled);
    if (!first_ || reply.fileSize != first_->fileSize || reply.entityTag != first_->entityTag ||
        reply.lastModified != first_->lastModified)
      failAsChanged();
  }

 private:
  std::string url_;
  io::Pool<Client> clients_;
  std::optional<Reply> first_;
};

}  // namespace

}  // namespace convoy::http

extern "C" [[gnu::visibility("default")]] const void* convoyUrlReader() {
  using namespace convoy;
  static const io::UrlOpener opener([](const std::string& url) -> std::unique_ptr<io::Transport> {
    return std::make_unique<http::HttpTransport>(url);
  });
  return static_cast<const UrlReader*>(&opener);
}
