#pragma once

#include <chrono>
#include <condition_variable>
#include <deque>
#include <thread>
#include <variant>

#include "io/pool.hpp"
#include "io/text/plain_file.hpp"

namespace convoy::text {

/// Opens files on threads of their own, ahead of their use. They read those that can only be read
/// in order, which are pipes, URLs and packed files, and hand over a large plain file unread.
///
/// A packed file is unpacked by one thread, which is slower than many workers. So later files are
/// unpacked at the same time, into a store whose size depends on the number of workers alone. An
/// earlier file may fill more of it, so that the files end one after another as they are needed.
class ReadingThreads {
 public:
  struct Unread {
    std::shared_ptr<const PlainFile> file;
    std::size_t index;  ///< Among the files.
  };
  /// Nothing follows a chunk that has an error.
  using Item = std::variant<Chunk, Unread>;

  ReadingThreads(std::span<const io::Address> files, int workers, io::Pool<std::string> buffers);
  ReadingThreads(const ReadingThreads&) = delete;
  ReadingThreads& operator=(const ReadingThreads&) = delete;
  ~ReadingThreads();

  /// `Next::Event` if it has set `item` within the time given. Items come in the order of the
  /// files.
  Next next(Item& item, std::chrono::milliseconds patience);

 private:
  /// What has been read of one file, and not yet taken.
  struct Queue {
    std::deque<Item> items;
    std::size_t bytes = 0;
    bool ended = false;
  };

  void readFiles();
  /// Waits until the next file may be begun. Not set if there is none.
  std::optional<std::size_t> beginFile();
  void readFile(std::size_t index, Chunk& pending);
  void sendText(std::size_t index, Chunk& pending, std::size_t bytes);
  void send(std::size_t index, Item item);
  /// Needs the lock.
  bool mayGoOn(std::size_t index) const;
  /// Whether `next` need not wait. It drops the queues that are used up. Needs the lock.
  bool findItem();

  std::vector<io::Address> files_;
  io::Pool<std::string> buffers_;
  std::size_t threadCount_, mostFilesAhead_;
  std::atomic<bool> cancelled_ = false;
  std::mutex mutex_;
  std::condition_variable sent_, taken_;
  std::size_t first_ = 0;     ///< The file that is being taken from.
  std::deque<Queue> queues_;  ///< Of each file from that on which has been begun.
  std::size_t itemsTaken_ = 0;
  std::vector<std::jthread> threads_;
};

}  // namespace convoy::text
