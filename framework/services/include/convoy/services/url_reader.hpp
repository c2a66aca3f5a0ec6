#pragma once

#include <string>
#include <string_view>

namespace convoy {

/// What the framework asks of a plugin for a scheme of URLs, whose function `convoyUrlReader`
/// returns one.
class UrlReader {
 public:
  struct Glance {
    std::string version;  ///< One line that changes with the file.
    std::string start;
  };

  /// Gives up to that many `bytes` of the start. Throws `Error` with the cause.
  virtual Glance glanceAt(const std::string& url, std::size_t bytes) const = 0;

 protected:
  ~UrlReader() = default;
};

/// Loads the plugin for the URL's scheme. Throws `Error` if there is none, or if it is not built.
const UrlReader& urlReaderFor(const std::string& url);

/// The text without the user, the password and the query of any URL in it. A query becomes "?...".
std::string withoutSecrets(std::string_view text);

}  // namespace convoy
