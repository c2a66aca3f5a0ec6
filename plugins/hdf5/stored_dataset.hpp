#pragma once

#include <array>

#include "hdf5/buffer_pool.hpp"
#include "hdf5/dataset.hpp"
#include "hdf5/raw_file.hpp"

namespace convoy::hdf5 {

/// A chunk whose filters are undone, but for the shuffle.
struct LoadedChunk {
  /// Null if the chunk has only had its checksum verified. To read its parts from the file again is
  /// faster than to copy them from the cache of another core.
  Buffer bytes{};
  bool shuffled = false;
};

/// Reads a dataset on many threads at once. Where it can, it asks the library only where the values
/// are. Call its functions without the `Lock`.
class StoredDataset : public Dataset {
 public:
  /// Needs the `Lock`. Throws an `Error` for a virtual dataset that lacks a source.
  StoredDataset(hid_t file, std::string path, std::int64_t expected);

  /// For a dataset that is not packed. It verifies no checksum.
  void readPlain(std::int64_t first, std::int64_t count, std::byte* values) const;
  LoadedChunk loadChunk(std::int64_t chunk, const BufferPool& pool) const;
  /// For a dataset whose only filter is the checksum. `values` has room for a whole chunk.
  void readChunkInto(std::int64_t chunk, std::byte* values) const;
  /// The bytes that reading the values from `first` up to `end` needs, as far as they are known.
  void addExtents(std::int64_t first, std::int64_t end, std::vector<io::Extent>& extents) const;

  const Storage storage{*this};

 private:
  /// Not set for a chunk that only the library can read.
  using Located = std::optional<io::Extent>;

  /// The library is asked for many consecutive chunks at once. Threads that took turns with its
  /// lock for each chunk would spend much of their time in handing it over.
  struct ChunkGroup {
    std::int64_t index = -1;
    std::vector<Located> extents{};
  };
  static constexpr std::int64_t chunksInGroup = 64;

  /// Of the chunks from `first` up to `end`.
  std::vector<Located> locate(std::int64_t first, std::int64_t end) const;
  void checkChunkSize(const io::Extent& extent) const;
  void readThroughLibrary(std::int64_t first, std::int64_t count, void* values) const;

  RawFile& file_;
  mutable std::array<ChunkGroup, 16> recent_;
  mutable std::mutex recentMutex_;
};

}  // namespace convoy::hdf5
