#pragma once

#include <fstream>
#include <string>
#include <string_view>

namespace convoy::text {

/// A file whose every failure, a full disk included, is an `Error` with the cause.
class TextWriter {
 public:
  /// Appends, since the file is either a new one or a stream such as standard output.
  explicit TextWriter(const std::string& path);

  void write(std::string_view text);
  /// Nothing is known to be written until this has returned.
  void close();

 private:
  void check() const;

  std::string path_;
  std::ofstream file_;
};

/// How a sink knows its own files.
bool fileBeginsWith(const std::string& path, std::string_view start);

}  // namespace convoy::text
