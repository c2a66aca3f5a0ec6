/// A format whose branches are packed in *chunks* of whole events, as those of ROOT and Parquet
/// are.
#pragma once

#include "io/tables/file.hpp"

namespace convoy::io {

/// One branch of consecutive events.
struct Values {
  std::vector<std::int64_t> offsets;  ///< Into the values, from 0 on. Empty for a scalar.
  std::vector<std::byte> bytes;       ///< What follows the values has no meaning.

  std::int64_t offsetOf(std::int64_t event) const {
    return offsets.empty() ? event : offsets[event];
  }
  /// Gives `bytes` that size, for new contents. It takes a margin, since a buffer that grows for
  /// each slightly larger chunk leaves a trail of free blocks which no later one fits.
  void makeRoom(std::size_t size) {
    if (size > bytes.capacity()) (bytes = std::vector<std::byte>()).reserve(size + size / 4);
    bytes.resize(size);
  }
};

/// The events of a branch that are unpacked together, such as those of a basket.
struct Chunk {
  /// A reader cuts what is larger into several chunks, if its format allows.
  static constexpr std::int64_t usualBytes = 16 << 20;

  std::int64_t first;
  std::int64_t end;
  /// Overwrites all of its argument, or throws. Any thread may call it while the `File` lives.
  std::function<void(Values&)> unpack;
  bool followsPrevious = false;  ///< It must not be unpacked until the chunk before it is.
};

/// Gives the chunk that holds an event, without reading it. After the first call, each is for the
/// event at which the last chunk ended.
using ChunkFinder = std::function<Chunk(std::int64_t event)>;

class ChunkedFile : public File {
 public:
  /// Its workers unpack chunks ahead of their use.
  std::unique_ptr<BranchReader> read(std::vector<const Branch*> chosen,
                                     WorkerPool* workers) const final;

  // `branch` is the index of one that can be read.

  virtual ChunkFinder chunksOf(int branch) const = 0;
  /// Of all chunks that have some of those events. Any thread may call it.
  virtual void addExtents(int branch, std::int64_t first, std::int64_t end,
                          std::vector<Extent>& extents) const = 0;

 protected:
  using File::File;
};

}  // namespace convoy::io
