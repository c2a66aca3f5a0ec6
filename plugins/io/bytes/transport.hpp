/// What a plugin has to supply for a scheme of URLs. `RemoteFile` does the rest.
#pragma once

#include <chrono>

#include "io/bytes/bytes.hpp"

namespace convoy::io {

/// A failure after which another attempt may succeed.
struct PassingFailure : Error {
  explicit PassingFailure(const std::string& cause, std::chrono::seconds leastPause = {})
      : Error(cause), leastPause(leastPause) {}

  std::chrono::seconds leastPause;  ///< What the server has asked for.
};

/// The requests for one file. Many threads call it at once. Each call makes one attempt, and
/// throws a `PassingFailure` or another `Error`.
class Transport {
 public:
  struct Version {
    std::int64_t size = 0;
    std::string tag;  ///< Whatever else the server can tell that changes with the contents.

    bool operator==(const Version&) const = default;
  };

  Transport() = default;
  Transport(const Transport&) = delete;
  Transport& operator=(const Transport&) = delete;
  virtual ~Transport() = default;

  /// Asks the server each time. It has succeeded once before anything is read.
  virtual Version version() = 0;
  virtual void read(std::int64_t offset, std::span<std::byte> bytes) = 0;

  /// How long a server may be silent before the attempt fails.
  static std::chrono::seconds patience();
  [[noreturn]] static void failAsChanged() {
    throw Error("the file has changed on the server while it was being read");
  }

  /// Set once nobody wants the answers, so that a request may end early.
  std::atomic<bool> cancelled = false;
};

}  // namespace convoy::io
