#include "io/text/chunk.hpp"

#include <algorithm>
#include <fmt/format.h>

#include <convoy/error.hpp>
#include <convoy/services/plugin_notes.hpp>

#include "io/limits.hpp"

namespace convoy::text {

using namespace std::literals;

std::string Chunk::locate(const char* place) const {
  const std::int64_t above = linesAbove != nullptr ? linesAbove->get() : 0;
  return fmt::format("{}:{}", file, above + firstLine + countLines({text.begin(), place}));
}

std::int64_t countLines(std::string_view text) {
  std::int64_t lines = 0;
  // In groups that a byte can count, which the compiler then does 16 at a time.
  for (constexpr std::size_t group = 240; !text.empty();
       text.remove_prefix(std::min(group, text.size()))) {
    unsigned char some = 0;
    for (const char letter : text.substr(0, group)) some += letter == '\n' ? 1 : 0;
    lines += some;
  }
  return lines;
}

void refuseBinary(std::string_view start) {
  if (start.substr(0, 1024).find('\0') == std::string_view::npos) return;
  if (const PluginNotes* format = pluginForContents(start))
    throw Error(fmt::format("this is a {} file; read it with {}", format->title, format->source));
  throw Error(
      "this is not UTF-8 text, plain or packed with gzip, zstd, xz or bzip2, and of no binary "
      "format that Convoy knows; if it is UTF-16, save it as UTF-8");
}

std::string lineTooLong() {
  return fmt::format("the line is longer than {} MiB, which is the limit", limits::lineBytes >> 20);
}

void unifyLineEnds(std::span<char> text) {
  const std::string_view view(text.data(), text.size());
  for (std::size_t at = 0; (at = view.find('\r', at)) < view.size() - 1;)
    text[at] = text[at + 1] == '\n' ? ' ' : '\n';
}

std::string quoted(std::string_view text) {
  constexpr std::size_t most = 60;
  std::string shown(text.substr(0, most));
  std::ranges::replace_if(
      shown, [](unsigned char byte) { return (byte < ' ' && byte != '\t') || byte > '~'; }, '?');
  return fmt::format("'{}{}'", shown, text.size() > most ? "..." : "");
}

std::string_view withoutByteOrderMark(std::string_view text) {
  constexpr auto mark = "\xEF\xBB\xBF"sv;
  return text.substr(text.starts_with(mark) ? mark.size() : 0);
}

std::string_view trimmed(std::string_view text) {
  while (!text.empty() && (text.back() == ' ' || text.back() == '\t')) text.remove_suffix(1);
  while (!text.empty() && (text.front() == ' ' || text.front() == '\t')) text.remove_prefix(1);
  return text;
}

}  // namespace convoy::text
