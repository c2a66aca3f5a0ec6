#include "console.hpp"

#include <algorithm>
#include <cstring>
#include <fmt/format.h>
#include <unistd.h>
#include <utility>

#include <convoy/services/url_reader.hpp>

#include "config/problems.hpp"
#include "report/summary.hpp"
#include "report/wording.hpp"

namespace convoy::detail {

namespace {

constexpr double barEvery = 0.2;
constexpr double firstLineAfter = 2;
constexpr double longestBetweenLines = 300;
constexpr std::size_t barWidth = 20;
constexpr const char* eraseLine = "\r\x1b[K";

/// Names from a file must not steer the terminal, so control characters are shown by their codes.
std::string printable(std::string_view text) {
  std::string shown;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const auto byte = static_cast<unsigned char>(text[at]);
    // UTF-8 writes the second set of control characters as C2 80 to C2 9F.
    if (byte == 0xc2 && at + 1 < text.size() && (text[at + 1] & 0xe0) == 0x80) {
      shown += fmt::format("\\u{:04x}", static_cast<unsigned char>(text[++at]));
    } else if ((byte < ' ' && byte != '\n' && byte != '\t') || byte == 0x7f) {
      shown += fmt::format("\\u{:04x}", byte);
    } else {
      shown += text[at];
    }
  }
  return shown;
}

// Not fmt::print, which throws if standard error is closed or full.
void write(const std::string& text) {
  static_cast<void>(std::fwrite(text.data(), 1, text.size(), stderr));
}

}  // namespace

Console::Console()
    : terminal_(isatty(STDERR_FILENO) != 0), nextShown_(terminal_ ? barEvery : firstLineAfter) {}

void Console::print(const std::string& text) {
  const std::scoped_lock lock(mutex_);
  write((std::exchange(barShown_, false) ? eraseLine : "") + printable(text));
}

int Console::fail() {
  try {
    throw;
  } catch (const ConfigError& mistake) {
    error(withoutSecrets(mistake.what()));  // It may quote any word of the command line.
    return 2;
  } catch (...) {
    error(currentError());
    return 1;
  }
}

Log Console::log() {
  return [this](Level level, const std::string& message) {
    print(fmt::format("{}: {}{}\n", name_, level == Level::Warning ? "warning: " : "", message));
  };
}

void Console::show(const Progress& progress) {
  const std::scoped_lock lock(mutex_);
  if (progress.seconds < nextShown_) return;
  nextShown_ =
      progress.seconds + (terminal_ ? barEvery : std::min(progress.seconds, longestBetweenLines));
  std::string text =
      fmt::format("{} events, {} a second", progress.events,
                  formatRate(static_cast<double>(progress.events) / progress.seconds));
  if (progress.share > 0) {
    const double share = std::min(*progress.share, 1.0);
    text = fmt::format("{:.0f}%, {}, {} left", 100 * share, text,
                       formatSeconds(progress.seconds * (1 - share) / share));
    if (terminal_)
      text =
          fmt::format("[{:<{}}] {}", std::string(static_cast<std::size_t>(share * barWidth), '#'),
                      barWidth, text);
  }
  barShown_ = terminal_;
  write(terminal_ ? eraseLine + text : name_ + ": " + text + "\n");
}

void printResult(const std::string& text) {
  if (std::fputs(printable(text).c_str(), stdout) < 0 || std::fflush(stdout) != 0) {
    throw Error(fmt::format("cannot write to standard output: {}", std::strerror(errno)));
  }
}

}  // namespace convoy::detail
