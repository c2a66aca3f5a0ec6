#pragma once

#include <curl/curl.h>

#include "io/bytes/transport.hpp"

namespace convoy::http {

/// What a server has said of a file along with some of its bytes.
struct Reply {
  std::int64_t fileSize = 0;
  std::string entityTag, lastModified;  ///< Each is empty if the server has none.
  std::int64_t received = 0;
};

/// Makes requests through libcurl, one at a time, and keeps its connections between them.
class Client {
 public:
  Client();

  /// Fills `bytes` from that offset of the file on, or as many of them as the file has. Throws a
  /// `PassingFailure` or another `Error`.
  Reply getRange(const std::string& url, std::int64_t offset, std::span<std::byte> bytes,
                 const std::atomic<bool>& cancelled);

 private:
  template <class Value>
  void set(CURLoption option, Value value) {
    curl_easy_setopt(curl_.get(), option, value);
  }
  /// Of the last reply. Empty if that has none.
  std::string header(const char* name) const;
  void checkStatus(long status) const;
  [[noreturn]] void failWith(CURLcode code) const;

  std::unique_ptr<CURL, void (*)(CURL*)> curl_{nullptr, curl_easy_cleanup};
  std::array<char, CURL_ERROR_SIZE> message_{};
};

}  // namespace convoy::http
