#pragma once

#include <deque>

#include "hdf5/filters.hpp"
#include "hdf5/library.hpp"
#include "io/deferred.hpp"

namespace convoy::hdf5 {

/// A dataset of an output file. It is made when its first chunk is written, with chunks of that
/// size, so that a small file is small.
struct OutputDataset {
  hid_t group;
  std::string link;
  Column column;
  Handle handle{};
  hsize_t size = 0;
};

/// Compresses chunks on the job's threads, or else adds their checksums, and writes them in the
/// order in which they came. Only a few for each thread are pending at any time. Call it without
/// the `Lock`.
class ChunkWriter {
 public:
  /// A `level` of 0 leaves the chunks uncompressed. Without `workers`, the caller does all the
  /// work.
  ChunkWriter(int level, WorkerPool* workers) : level_(level), workers_(workers) {}

  Buffer takeBuffer(std::size_t bytes) const { return pool_.take(bytes + sizeof(Checksum)); }
  /// Adds a chunk of `chunkSize` values to a dataset, which grows by the first `used` of them. If
  /// that is 0, the dataset is only made. `values` is from `takeBuffer`.
  void add(OutputDataset& dataset, Buffer values, hsize_t chunkSize, hsize_t used);
  /// Writes all that is pending.
  void flush();

 private:
  struct Destination {
    OutputDataset* dataset;
    hsize_t chunkSize, used;

    int width() const { return widthOf(dataset->column.type); }
    std::size_t bytes() const { return chunkSize * width(); }
  };
  struct Pending {
    Destination destination;
    io::SharedWork<StoredChunk> chunk;
  };

  void writeOldest();
  void write(const Destination& destination, std::span<const std::byte> stored) const;
  void create(OutputDataset& dataset, hsize_t chunkSize) const;

  int level_;
  WorkerPool* workers_;
  BufferPool pool_;
  std::deque<Pending> pending_;
  std::size_t pendingBytes_ = 0;
};

}  // namespace convoy::hdf5
