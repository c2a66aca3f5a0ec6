#pragma once

#include <atomic>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <span>
#include <thread>

#include <convoy/module.hpp>

namespace convoy::text {

/// Whole lines of one file, each ended by LF whatever the file has.
struct Chunk {
  std::string file;
  std::int64_t firstLine = 1;
  std::string text{};
  bool endsFile = false;
  std::optional<double> progress{};  ///< Through all the files.

  /// "file:line" of a place in `text`.
  std::string locate(const char* place) const;
};

/// Reads and unpacks text files on a thread of its own, a little ahead of their use.
class TextReader {
 public:
  explicit TextReader(std::span<const InputFile> files);
  TextReader(const TextReader&) = delete;
  TextReader& operator=(const TextReader&) = delete;
  ~TextReader();

  /// `Next::Event` if it has set `chunk`. Throws `Error`, with file and line, where reading failed.
  Next next(std::shared_ptr<const Chunk>& chunk);

 private:
  void readAll();
  void readFile(std::size_t index, Chunk& pending);
  void send(Chunk& pending, std::size_t bytes);

  std::vector<InputFile> files_;
  std::atomic<bool> cancelled_ = false;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::shared_ptr<const Chunk>> ready_;
  std::optional<std::string> error_;
  bool ended_ = false;
  std::thread thread_{[this] { readAll(); }};
};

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
