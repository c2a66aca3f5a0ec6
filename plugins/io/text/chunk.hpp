/// Text as the sources get it, and the rules that make it from the bytes of a file.
#pragma once

#include <any>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "io/deferred.hpp"

namespace convoy::text {

/// Whole lines of one file, each ended by LF whatever the file has. There may be none.
struct Chunk {
  std::string file;
  std::shared_ptr<std::string> buffer{};  ///< It holds `text`.
  std::string_view text{};
  std::int64_t origin = 0;  ///< Where the buffer begins among the bytes of the file, once unpacked.
  bool beginsFile = false;
  bool endsFile = false;
  bool endsSlice = false;              ///< Later lines begin beyond the slice's share of the bytes.
  std::optional<double> progress{};    ///< Through all that is to be read.
  std::optional<std::string> error{};  ///< Why the line after these cannot be read.
  std::any prepared{};                 ///< What the format's `Prepare` function has made of it.
  std::int64_t lines = 0;
  std::int64_t firstLine = 1;  ///< Among the lines that were read of this file.
  /// For a slice, the lines of the file above it. They are counted only if a message needs them.
  io::SharedWork<std::int64_t> linesAbove{};

  std::int64_t offsetOf(const char* place) const { return origin + (place - buffer->data()); }
  /// "file:line" of a place in `text`.
  std::string locate(const char* place) const;
};

std::int64_t countLines(std::string_view text);
/// Throws `Error` if a file that starts like this is not text.
void refuseBinary(std::string_view start);
/// The cause to give for a line above the limit.
std::string lineTooLong();
/// Makes CR into LF, and CRLF into a space and LF. Leaves a CR at the very end, since its LF may be
/// still to come.
void unifyLineEnds(std::span<char> text);

/// The start of some text from a file, in quotes and fit for a message.
std::string quoted(std::string_view text);

/// Without the spaces and tabs at both ends.
std::string_view trimmed(std::string_view text);
/// A file's own mark is gone already, but each of several joined files may have brought one.
std::string_view withoutByteOrderMark(std::string_view text);

/// Removes the first line from `text`, and returns it without its LF.
inline std::string_view takeLine(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find('\n'));
  text.remove_prefix(line.size() + 1);
  return line;
}

}  // namespace convoy::text
