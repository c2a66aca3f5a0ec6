#pragma once

#include "io/bytes/transport.hpp"

namespace convoy::io {

/// Makes a transport's requests, and repeats those that fail for a passing reason, with pauses that
/// grow. Once one has failed for good, all others fail with it, so that the job ends soon. Its
/// errors show no secret of the URL.
class Requests {
 public:
  /// Asks for the file's version.
  Requests(std::string url, std::unique_ptr<Transport> transport);

  const Transport::Version& version() const { return version_; }
  std::vector<std::byte> read(Extent extent);
  /// Asks for the version again, and throws `Error` if it is another.
  void checkVersion();
  void cancel() { transport_->cancelled = true; }

 private:
  void persistIn(const std::function<void()>& attempt);
  void pause(std::chrono::milliseconds time) const;
  [[noreturn]] void fail(const std::string& cause);

  std::string url_;
  std::unique_ptr<Transport> transport_;
  Transport::Version version_;
  std::mutex mutex_;
  std::optional<std::string> failure_;
};

}  // namespace convoy::io
