#pragma once

#include <algorithm>
#include <cstdint>
#include <deque>

#include "hdf5/buffer_pool.hpp"

namespace convoy::hdf5 {

/// A chunk that is decompressed by the first thread to lock it, and does not change after that.
struct SharedChunk {
  std::mutex mutex;
  Buffer bytes;  ///< Null until it is decompressed.
  bool shuffled = false;
};

/// Keeps the chunks of one dataset that some batches have read from and others have yet to. Any
/// thread may use it.
class ChunkCache {
 public:
  /// A job that skips events or reads them again leaves chunks that are never used up. The oldest
  /// chunk is therefore dropped when there are more than `capacity`.
  explicit ChunkCache(std::size_t capacity) : capacity_(capacity) {}

  /// The caller takes `shares` of the `allShares` that the chunk has. The cache forgets a chunk
  /// once all of its shares are taken.
  std::shared_ptr<SharedChunk> take(std::int64_t index, std::int64_t shares,
                                    std::int64_t allShares) {
    const std::scoped_lock lock(mutex_);
    auto entry = std::ranges::find(entries_, index, &Entry::index);
    if (entry == entries_.end())
      entry = entries_.insert(entry, {index, allShares, std::make_shared<SharedChunk>()});
    std::shared_ptr<SharedChunk> chunk = entry->chunk;
    entry->sharesLeft -= shares;
    if (entry->sharesLeft <= 0) entries_.erase(entry);
    if (entries_.size() > capacity_) entries_.pop_front();
    return chunk;
  }

 private:
  struct Entry {
    std::int64_t index;
    std::int64_t sharesLeft;
    std::shared_ptr<SharedChunk> chunk;
  };

  std::size_t capacity_;
  std::mutex mutex_;
  std::deque<Entry> entries_;
};

}  // namespace convoy::hdf5
