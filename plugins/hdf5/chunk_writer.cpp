#include "hdf5/chunk_writer.hpp"

#include <algorithm>

namespace convoy::hdf5 {

namespace {

/// For each thread. Columns differ in how long they take to compress, so the threads need a queue
/// to draw on while the oldest chunk is awaited.
constexpr std::size_t mostPendingChunks = 16, mostPendingBytes = 2 << 20;

}  // namespace

void ChunkWriter::add(OutputDataset& dataset, Buffer values, hsize_t chunkSize, hsize_t used) {
  const Destination destination{&dataset, chunkSize, used};
  if (used == 0) {
    write(destination, {});
    return;
  }
  // Deflated bytes have a checksum of their own.
  const auto chunk =
      io::defer([values = std::move(values), bytes = destination.bytes(),
                 width = destination.width(), level = level_, pool = pool_]() -> StoredChunk {
        if (level > 0) return shuffleAndDeflate({values.get(), bytes}, width, level, pool);
        std::ranges::copy(checksumOf({values.get(), bytes}), values.get() + bytes);
        return {values, bytes + sizeof(Checksum)};
      });
  // A checksum takes less time than to hand the chunk to another thread.
  const std::size_t threads = workers_ != nullptr && level_ > 0 ? workers_->threads() : 0;
  if (threads > 0) offer(*workers_, chunk);
  pending_.push_back({destination, chunk});
  pendingBytes_ += destination.bytes();
  while (pending_.size() > threads * mostPendingChunks ||
         pendingBytes_ > threads * mostPendingBytes)
    writeOldest();
}

void ChunkWriter::flush() {
  while (!pending_.empty()) writeOldest();
}

void ChunkWriter::writeOldest() {
  const Pending oldest = std::move(pending_.front());
  pending_.pop_front();
  pendingBytes_ -= oldest.destination.bytes();
  const StoredChunk& stored = oldest.chunk->get();
  write(oldest.destination, {stored.bytes.get(), stored.size});
}

void ChunkWriter::write(const Destination& destination, std::span<const std::byte> stored) const {
  const Lock lock;
  OutputDataset& dataset = *destination.dataset;
  if (dataset.handle < 0) create(dataset, destination.chunkSize);
  if (destination.used == 0) return;
  const hsize_t first = dataset.size;
  dataset.size += destination.used;
  check(H5Dset_extent(dataset.handle, &dataset.size));
  check(H5Dwrite_chunk(dataset.handle, H5P_DEFAULT, 0, &first, stored.size(), stored.data()));
}

void ChunkWriter::create(OutputDataset& dataset, hsize_t chunkSize) const {
  const hsize_t unlimited = H5S_UNLIMITED;
  const Handle options(H5Pcreate(H5P_DATASET_CREATE));
  check(H5Pset_chunk(options, 1, &chunkSize));
  check(H5Pset_obj_track_times(options, false));
  if (level_ > 0) {
    check(H5Pset_shuffle(options));
    check(H5Pset_deflate(options, level_));
  } else {
    check(H5Pset_fletcher32(options));
  }
  dataset.handle = Handle(H5Dcreate2(
      dataset.group, dataset.link.c_str(), typeOf(dataset.column.type),
      Handle(H5Screate_simple(1, &dataset.size, &unlimited)), H5P_DEFAULT, options, H5P_DEFAULT));
  setName(dataset.handle, dataset.link, dataset.column.name);
  const ColumnNotes& notes = dataset.column.notes;
  if (!notes.unit.empty()) setAttribute(dataset.handle, "unit", notes.unit);
  if (!notes.title.empty()) setAttribute(dataset.handle, "title", notes.title);
}

}  // namespace convoy::hdf5
