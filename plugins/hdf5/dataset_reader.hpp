#pragma once

#include "hdf5/chunk_cache.hpp"

namespace convoy::hdf5 {

/// The parts of some reads whose chunks other threads were loading. A thread leaves them until it
/// has done the chunks that nobody had begun.
class PostponedReads {
 public:
  void add(std::function<void()> read) { reads_.push_back(std::move(read)); }
  void finish() {
    for (const std::function<void()>& read : std::exchange(reads_, {})) read();
  }

 private:
  std::vector<std::function<void()>> reads_;
};

/// Reads any run of a dataset's values, on many threads at once. A chunk that several runs have a
/// part of is loaded once.
class DatasetReader {
 public:
  struct Options {
    BufferPool pool{};
    int threads = 1;
    WorkerPool* workers = nullptr;  ///< They load the chunks that many reads will share, if set.
  };

  /// `overlap` is how many values each read has in common with the one that follows it.
  DatasetReader(std::shared_ptr<const StoredDataset> dataset, const Options& options,
                int overlap = 0);

  const StoredDataset& dataset() const { return *dataset_; }
  /// Reads values of the dataset's own type. They are all there once `postponed` is finished. Call
  /// this without the `Lock`, since it may wait for a thread that needs it.
  void read(std::int64_t first, std::int64_t count, void* values, PostponedReads& postponed) const;

 private:
  /// The values of a read that are in one chunk.
  struct Part {
    std::int64_t chunk, first, count;
    std::byte* values;
  };

  void readFiltered(std::int64_t first, std::int64_t end, std::byte* values,
                    PostponedReads& postponed) const;
  /// See `ChunkCache::take`. A chunk has a share for each of its values. If reads overlap, it has
  /// one for each pair of neighbouring values of which it holds at least one.
  io::SharedWork<LoadedChunk> take(std::int64_t chunk, std::int64_t shares) const;
  void copyOut(const Part& part, const io::Deferred<LoadedChunk>& chunk) const;

  std::shared_ptr<const StoredDataset> dataset_;
  WorkerPool* workers_;
  int overlap_;
  mutable ChunkCache cache_;
};

}  // namespace convoy::hdf5
