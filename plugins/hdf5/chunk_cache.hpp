#pragma once

#include <algorithm>
#include <deque>

#include "hdf5/stored_dataset.hpp"

namespace convoy::hdf5 {

/// Keeps the chunks of one dataset that some batches have read from and others have yet to. Any
/// thread may use it.
class ChunkCache {
 public:
  /// A job that skips events or reads them again leaves chunks that are never used up. The oldest
  /// chunk is therefore dropped when there are more than `capacity`.
  ChunkCache(std::shared_ptr<const StoredDataset> dataset, BufferPool pool, std::size_t capacity)
      : dataset_(std::move(dataset)), pool_(std::move(pool)), capacity_(capacity) {}

  /// The caller uses up `shares` of the `allShares` that the chunk has. The cache forgets a chunk
  /// once all of its shares are used up.
  io::SharedWork<LoadedChunk> take(std::int64_t index, std::int64_t shares,
                                   std::int64_t allShares) {
    const std::scoped_lock lock(mutex_);
    auto entry = std::ranges::find(entries_, index, &Entry::index);
    if (entry == entries_.end()) {
      auto load = [index, dataset = dataset_, pool = pool_] {
        return dataset->loadChunk(index, pool);
      };
      entry = entries_.insert(entry, {index, allShares, io::defer(std::move(load))});
    }
    io::SharedWork<LoadedChunk> chunk = entry->chunk;
    entry->sharesLeft -= shares;
    if (entry->sharesLeft <= 0) entries_.erase(entry);
    if (entries_.size() > capacity_) entries_.pop_front();
    return chunk;
  }

 private:
  struct Entry {
    std::int64_t index;
    std::int64_t sharesLeft;
    io::SharedWork<LoadedChunk> chunk;
  };

  std::shared_ptr<const StoredDataset> dataset_;
  BufferPool pool_;
  std::size_t capacity_;
  std::mutex mutex_;
  std::deque<Entry> entries_;
};

}  // namespace convoy::hdf5
