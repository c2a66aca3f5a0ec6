#pragma once

#include <functional>

#include "hdf5/chunk_cache.hpp"
#include "hdf5/chunk_index.hpp"
#include "hdf5/dataset.hpp"

namespace convoy::hdf5 {

/// The parts of some reads whose chunks other threads were decompressing. A thread leaves them
/// until it has done the chunks that nobody had begun.
class PostponedReads {
 public:
  void add(std::function<void()> read) { reads_.push_back(std::move(read)); }
  void finish() {
    for (const std::function<void()>& read : std::exchange(reads_, {})) read();
  }

 private:
  std::vector<std::function<void()>> reads_;
};

/// Reads one dataset on many threads at once. Where it can, it asks the library only where the
/// values are.
class DatasetReader {
 public:
  struct Options {
    BufferPool pool;
    int threads = 1;
    int overlap = 0;  ///< How many values each read has in common with the one that follows it.
  };

  /// Needs the `Lock`.
  DatasetReader(Dataset dataset, const Options& options);

  const Dataset& dataset() const { return dataset_; }
  const RawFile& file() const { return file_; }
  const Storage& storage() const { return storage_; }

  /// Reads values of the dataset's own type. They are all there once `postponed` is finished. Call
  /// this without the `Lock`, since it may wait for a thread that needs it.
  void read(std::int64_t first, std::int64_t count, void* values, PostponedReads& postponed) const;

 private:
  using Located = ChunkIndex::Located;
  /// The values of a read that are in one chunk.
  struct Part {
    std::int64_t chunk, first, count;
    std::byte* values;
    Located extent;
  };

  std::size_t bytesOf(std::int64_t values) const { return values * widthOf(dataset_.type); }
  void readUnfiltered(const Part& part, JoinedReads& reads) const;
  void readFiltered(const Part& part, std::int64_t shares, PostponedReads& postponed) const;
  void copyOut(const Part& part, SharedChunk& chunk, std::unique_lock<std::mutex> lock) const;
  void decompress(const Part& part, SharedChunk& chunk) const;
  void readThroughLibrary(hsize_t first, hsize_t count, void* values) const;

  Dataset dataset_;
  Storage storage_;
  RawFile& file_;
  Options options_;
  mutable ChunkCache cache_;
  mutable ChunkIndex index_;
};

}  // namespace convoy::hdf5
