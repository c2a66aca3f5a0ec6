/// The places that a job reads from, which are paths or URLs.
#pragma once

#include <string>
#include <string_view>

namespace convoy::detail {

struct InputPlace {
  /// The path, or the URL without its secrets. Only this may be shown or stored.
  std::string name;
  std::string url{};  ///< Empty for a file of this machine.
  bool ofSource = false;

  /// The first bytes, which tell the format. Empty if a local file cannot be read.
  std::string start() const;
  /// One line that changes with the file. Throws `Error` if the file is gone.
  std::string version() const;
};

/// Whether it begins with a scheme other than file://.
bool isRemoteUrl(std::string_view given);
/// Throws an `Error` that shows none of its secrets for a URL that has been tidied up as a path.
void refuseUrlWithOneSlash(std::string_view given);
/// The path in a file:// URL. Any other text is returned as it is.
std::string pathInFileUrl(const std::string& given);
/// As `withoutSecrets`, for a text that is one URL, and so may have spaces and quotes in it.
std::string nameOfUrl(std::string_view url);

}  // namespace convoy::detail
