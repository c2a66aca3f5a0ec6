#pragma once

#include <array>
#include <mutex>

#include "hdf5/raw_file.hpp"

namespace convoy::hdf5 {

/// Tells many threads at once where the chunks of one flat dataset lie.
///
/// The library takes a microsecond for each chunk, which is longer than it takes to read a small
/// one. So for a run of chunks this class reads their list itself, if that is a B-tree of
/// version 1. The library and h5py write such a tree unless they are asked for a later format.
class ChunkIndex {
 public:
  /// Not set for a chunk that only the library can read, as `RawFile::locateChunk` says.
  using Located = std::optional<Extent>;

  ChunkIndex(RawFile& file, hid_t dataset, std::int64_t chunkSize)
      : file_(file), dataset_(dataset), chunkSize_(chunkSize) {}

  /// Fills `extents` for the chunks from `first` on. Call it without the `Lock`.
  void locate(std::int64_t first, std::span<Located> extents);

 private:
  struct RecentChunk {
    std::int64_t chunk = -1;
    Located extent;
  };

  void findTree();
  void askLibrary(std::int64_t first, std::span<Located> extents);
  /// Leaves an extent unset if the tree does not list it as a sound one would.
  void searchTree(std::uint64_t address, int levelAbove, std::int64_t first,
                  std::span<Located> extents) const;

  RawFile& file_;
  hid_t dataset_;
  std::int64_t chunkSize_;
  std::once_flag treeSought_;
  std::optional<std::uint64_t> root_;
  /// The latest answers of the library, so that batches in one chunk need not queue for its lock.
  std::array<RecentChunk, 16> recent_;
  std::mutex recentMutex_;
};

}  // namespace convoy::hdf5
