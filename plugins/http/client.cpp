#include "http/client.hpp"

#include <algorithm>
#include <cinttypes>
#include <cstring>
#include <fmt/format.h>
#include <map>

namespace convoy::http {

namespace {

constexpr long wholeFile = 200, someBytes = 206, beyondTheEnd = 416;

/// Takes the bytes of a reply into the span that `target` points to. It ends a reply that has more.
std::size_t receive(char* bytes, std::size_t /*one*/, std::size_t count, void* target) {
  auto& room = *static_cast<std::span<std::byte>*>(target);
  if (count > room.size()) return 0;
  std::memcpy(room.data(), bytes, count);
  room = room.subspan(count);
  return count;
}

int isCancelled(void* flag, curl_off_t /*toGet*/, curl_off_t /*got*/, curl_off_t /*toSend*/,
                curl_off_t /*sent*/) {
  return *static_cast<const std::atomic<bool>*>(flag) ? 1 : 0;
}

}  // namespace

Client::Client() {
  static const CURLcode started = curl_global_init(CURL_GLOBAL_DEFAULT);
  if (started == CURLE_OK) curl_.reset(curl_easy_init());
  if (curl_ == nullptr) throw Error("libcurl cannot be started");
  const long patience = io::Transport::patience().count();
  set(CURLOPT_CONNECTTIMEOUT, patience);
  set(CURLOPT_LOW_SPEED_TIME, patience);
  set(CURLOPT_LOW_SPEED_LIMIT, 1024L);
  set(CURLOPT_NOSIGNAL, 1L);
  set(CURLOPT_FOLLOWLOCATION, 1L);
  set(CURLOPT_MAXREDIRS, 16L);
  set(CURLOPT_NETRC, long{CURL_NETRC_OPTIONAL});
  set(CURLOPT_USERAGENT, "convoy");
  set(CURLOPT_BUFFERSIZE, 256L << 10);
  set(CURLOPT_ERRORBUFFER, message_.data());
  set(CURLOPT_WRITEFUNCTION, receive);
  set(CURLOPT_XFERINFOFUNCTION, isCancelled);
  set(CURLOPT_NOPROGRESS, 0L);
  // The program curl takes these variables, but leaves it to each user of the library to do so.
  for (const auto& [variable, option] : {std::pair("SSL_CERT_DIR", CURLOPT_CAPATH),
                                         {"SSL_CERT_FILE", CURLOPT_CAINFO},
                                         {"CURL_CA_BUNDLE", CURLOPT_CAINFO}}) {
    if (const char* place = std::getenv(variable)) set(option, place);
  }
}

Reply Client::getRange(const std::string& url, std::int64_t offset, std::span<std::byte> bytes,
                       const std::atomic<bool>& cancelled) {
  std::span<std::byte> room = bytes;
  const bool secure = strncasecmp(url.c_str(), "https", 5) == 0;
  set(CURLOPT_URL, url.c_str());
  set(CURLOPT_REDIR_PROTOCOLS_STR, secure ? "https" : "http,https");
  set(CURLOPT_RANGE, fmt::format("{}-{}", offset, offset + std::ssize(bytes) - 1).c_str());
  set(CURLOPT_WRITEDATA, &room);
  set(CURLOPT_XFERINFODATA, &cancelled);
  const CURLcode code = curl_easy_perform(curl_.get());
  if (code != CURLE_OK && code != CURLE_WRITE_ERROR) failWith(code);
  long status = 0;
  curl_easy_getinfo(curl_.get(), CURLINFO_RESPONSE_CODE, &status);
  // Only an empty file has no first byte.
  if (status == beyondTheEnd && offset == 0) return {};
  if (status == beyondTheEnd) io::Transport::failAsChanged();
  checkStatus(status);

  Reply reply{0, header("ETag"), header("Last-Modified"), std::ssize(bytes) - std::ssize(room)};
  std::int64_t first = 0;
  if (status == wholeFile) {
    reply.fileSize = reply.received;
    // NOLINTNEXTLINE(bugprone-unchecked-string-to-number-conversion): 18 digits cannot overflow.
  } else if (std::sscanf(header("Content-Range").c_str(), "bytes %18" SCNd64 "-%*[0-9]/%18" SCNd64,
                         &first, &reply.fileSize) != 2) {
    throw Error("the server does not tell the file's size; download the file, and read the copy");
  }
  if (code != CURLE_OK || first != offset)
    throw Error("the server does not serve ranges of a file; download the file, and read the copy");
  if (reply.received != std::min(std::ssize(bytes), reply.fileSize - offset))
    throw io::PassingFailure("the server's reply is cut short");
  return reply;
}

std::string Client::header(const char* name) const {
  curl_header* found = nullptr;
  const bool exists = curl_easy_header(curl_.get(), name, 0, CURLH_HEADER, -1, &found) == CURLHE_OK;
  return exists ? found->value : "";
}

void Client::checkStatus(long status) const {
  if (status == wholeFile || status == someBytes) return;
  const std::map<long, const char*> meanings{{401, "; it wants a token or a password"},
                                             {403, "; it refuses access"},
                                             {404, "; it has no such file"}};
  const std::string cause = fmt::format("the server has answered with HTTP status {}{}", status,
                                        meanings.contains(status) ? meanings.at(status) : "");
  constexpr long timedOut = 408, tooManyRequests = 429, firstOfServer = 500, notImplemented = 501;
  if (status != timedOut && status != tooManyRequests &&
      (status < firstOfServer || status == notImplemented))
    throw Error(cause);
  curl_off_t pause = 0;
  curl_easy_getinfo(curl_.get(), CURLINFO_RETRY_AFTER, &pause);
  throw io::PassingFailure(cause, std::chrono::seconds(std::clamp<curl_off_t>(pause, 0, 86400)));
}

void Client::failWith(CURLcode code) const {
  const std::string cause = message_[0] != '\0' ? message_.data() : curl_easy_strerror(code);
  switch (code) {
    case CURLE_OPERATION_TIMEDOUT: throw io::PassingFailure("the server has stalled: " + cause);
    case CURLE_COULDNT_RESOLVE_HOST:
    case CURLE_COULDNT_CONNECT:
    case CURLE_SSL_CONNECT_ERROR:
    case CURLE_SEND_ERROR:
    case CURLE_RECV_ERROR:
    case CURLE_GOT_NOTHING:
    case CURLE_PARTIAL_FILE:
    case CURLE_HTTP2:
    case CURLE_HTTP2_STREAM: throw io::PassingFailure(cause);
    default: throw Error(cause);
  }
}

}  // namespace convoy::http
