#pragma once

#include <chrono>
#include <condition_variable>
#include <deque>
#include <thread>
#include <variant>

#include <convoy/module.hpp>

#include "io/pool.hpp"
#include "io/text/plain_file.hpp"

namespace convoy::text {

/// Opens files in turn on a thread of its own, a little ahead of their use. It reads those that can
/// only be read in order, pipes and packed files, and hands over a large plain file unread.
class ReadingThread {
 public:
  struct Unread {
    std::shared_ptr<const PlainFile> file;
    std::size_t index;  ///< Among the files.
  };
  /// Nothing follows a chunk that has an error.
  using Item = std::variant<Chunk, Unread>;

  ReadingThread(std::span<const InputFile> files, Pool<std::string> buffers);
  ReadingThread(const ReadingThread&) = delete;
  ReadingThread& operator=(const ReadingThread&) = delete;
  ~ReadingThread();

  /// `Next::Event` if it has set `item` within the time given.
  Next next(Item& item, std::chrono::milliseconds patience);

 private:
  void readAll();
  void readFile(std::size_t index, Chunk& pending);
  void sendText(Chunk& pending, std::size_t bytes);
  void send(Item item);

  std::vector<InputFile> files_;
  Pool<std::string> buffers_;
  std::atomic<bool> cancelled_ = false;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Item> ready_;
  bool ended_ = false;
  std::thread thread_{[this] { readAll(); }};
};

}  // namespace convoy::text
