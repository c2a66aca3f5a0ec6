#pragma once

#include <deque>
#include <future>

#include <convoy/batch.hpp>

#include "io/pool.hpp"
#include "io/tables/file.hpp"

namespace convoy::io {

/// A chunk that is unpacked once, by a worker or else by whoever first needs it.
struct PendingChunk {
  struct Unpacked {
    std::shared_ptr<const Values> values;
    std::shared_ptr<const Values> lists;  ///< Has the offsets. It may be of another branch.
  };

  /// Threads may share a future only through copies of it.
  const Unpacked& get() const { return std::shared_future(unpacked).get(); }

  std::int64_t first, end;
  std::shared_future<Unpacked> unpacked{};
};

/// Some branches of consecutive events of one file. Any thread may read them, which unpacks what is
/// not yet unpacked, and throws an `Error` with file and branch if that fails.
struct Stretch {
  std::shared_ptr<const File> file;
  std::int64_t first = 0, end = 0;
  std::vector<const Branch*> branches;
  std::vector<std::vector<std::shared_ptr<PendingChunk>>> chunks;  ///< By branch.

  // `from` and `count` choose events by their places in the file.

  /// Sets `offsets` to those of the events, from 0 on.
  void readOffsets(std::size_t branch, std::int64_t from, std::int64_t count,
                   std::vector<std::int64_t>& offsets) const;
  /// Whether `readOffsets` would give these.
  bool hasOffsets(std::size_t branch, std::int64_t from,
                  std::span<const std::int64_t> offsets) const;
  std::int64_t countValues(std::size_t branch, std::int64_t from, std::int64_t count) const;
  void readValues(std::size_t branch, std::int64_t from, std::int64_t count, void* values) const;
  /// For `std::int64_t` or `double`, from a branch that has one value for each event. Throws for a
  /// value that should be an integer and would change.
  template <class T>
  void readScalars(std::size_t branch, std::int64_t from, std::span<T> values) const;
};

/// Reads some branches of one file, in rising order of events. Workers unpack chunks ahead of their
/// use. One thread calls it at a time.
class BranchReader {
 public:
  /// `branches` are the file's own. `workers` may be null.
  BranchReader(std::shared_ptr<const File> file, std::vector<const Branch*> branches,
               WorkerPool* workers);

  /// How many of the `wanted` events from `first` on a batch had best take. It ends with a chunk
  /// that serves many batches, since the next chunk can then reuse memory that is still in the
  /// cache.
  std::int64_t fitBatch(std::int64_t first, std::int64_t wanted) const;
  /// Reads nothing itself.
  void take(std::int64_t first, std::int64_t end, Stretch& stretch);

 private:
  struct Queue {
    const Branch* branch;
    std::size_t leader;  ///< The first queue that has the same counter, or else this one.
    ChunkFinder finder{};
    std::deque<std::shared_ptr<PendingChunk>> chunks{};
    Pool<Values> buffers{};
  };

  void addChunk(Queue& queue, std::int64_t event);
  /// Null unless an earlier branch has a chunk of the same events, whose offsets can serve.
  std::shared_ptr<PendingChunk> findLeader(const Queue& queue, const Chunk& chunk) const;
  void offerLast(const Queue& queue) const;
  void readAhead(int chunks);

  std::shared_ptr<const File> file_;
  std::vector<const Branch*> branches_;
  WorkerPool* workers_;
  std::vector<Queue> queues_;
};

}  // namespace convoy::io
