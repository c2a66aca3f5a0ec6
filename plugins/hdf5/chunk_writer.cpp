#include "hdf5/chunk_writer.hpp"

#include <cstring>

namespace convoy::hdf5 {

namespace {

/// For each thread. Columns differ in how long they take to compress, so the threads need a queue
/// to draw on while the oldest chunk is awaited.
constexpr std::size_t mostPendingChunks = 16, mostPendingBytes = 2 << 20;

}  // namespace

ChunkWriter::ChunkWriter(int level, WorkerPool* workers, BufferPool pool)
    : level_(level), workers_(workers), pool_(std::move(pool)) {}

void ChunkWriter::add(OutputDataset& dataset, Buffer values, hsize_t chunkSize, hsize_t used) {
  const Destination destination{&dataset, chunkSize, used};
  if (level_ == 0 || used == 0) {
    write(destination, {values.get(), used > 0 ? destination.bytes() : 0});
    return;
  }
  const auto deflate = [bytes = destination.bytes(), width = destination.width(), level = level_,
                        pool = pool_](Buffer&& chunk) {
    const Buffer owned = std::move(chunk);  // The future would keep it until it is written.
    return shuffleAndDeflate({owned.get(), bytes}, width, level, pool);
  };
  const auto chunk = std::make_shared<const Deflated>(
      std::async(std::launch::deferred, deflate, std::move(values)));
  pending_.push_back({destination, chunk});
  pendingBytes_ += destination.bytes();

  std::size_t threads = 0;
  if (workers_ != nullptr) {
    threads = workers_->threads();
    // An offer that no worker takes up in time must not keep the chunk's memory.
    workers_->offer([offered = std::weak_ptr(chunk)] {
      if (const auto waiting = offered.lock()) Deflated(*waiting).wait();
    });
  }
  while (pending_.size() > threads * mostPendingChunks ||
         pendingBytes_ > threads * mostPendingBytes)
    writeOldest();
}

void ChunkWriter::addBorrowed(OutputDataset& dataset, const std::byte* values, hsize_t chunkSize) {
  const Destination destination{&dataset, chunkSize, chunkSize};
  if (level_ == 0) {
    write(destination, {values, destination.bytes()});
    return;
  }
  Buffer copy = pool_.take(destination.bytes());
  std::memcpy(copy.get(), values, destination.bytes());
  add(dataset, std::move(copy), chunkSize, chunkSize);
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
  }
  dataset.handle = Handle(H5Dcreate2(
      dataset.group, dataset.column.name.c_str(), typeOf(dataset.column.type),
      Handle(H5Screate_simple(1, &dataset.size, &unlimited)), H5P_DEFAULT, options, H5P_DEFAULT));
  const ColumnNotes& notes = dataset.column.notes;
  if (!notes.unit.empty()) setAttribute(dataset.handle, "unit", notes.unit);
  if (!notes.title.empty()) setAttribute(dataset.handle, "title", notes.title);
}

}  // namespace convoy::hdf5
