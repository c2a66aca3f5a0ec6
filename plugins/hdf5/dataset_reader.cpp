#include "hdf5/dataset_reader.hpp"

#include <cstring>
#include <fmt/format.h>

#include <convoy/error.hpp>

#include "hdf5/filters.hpp"

namespace convoy::hdf5 {

namespace {

template <class Action>
void namingDataset(const Dataset& dataset, const Action& action) {
  try {
    action();
  } catch (const Error& error) {
    throw Error(fmt::format("{}: {}", dataset.name, error.what()));
  }
}

}  // namespace

// A job has two batches in flight for each thread, and a batch shares a chunk at either end.
DatasetReader::DatasetReader(Dataset dataset, const Options& options)
    : dataset_(std::move(dataset)),
      storage_(dataset_),
      file_(RawFile::of(dataset_.handle)),
      options_(options),
      cache_(2 * options.threads + 2),
      index_(file_, dataset_.handle, storage_.chunkSize) {}

void DatasetReader::read(std::int64_t first, std::int64_t count, void* values,
                         PostponedReads& postponed) const {
  if (count == 0) return;
  auto* bytes = static_cast<std::byte*>(values);
  namingDataset(dataset_, [&] {
    if (!storage_.direct && !storage_.filtered) {
      readThroughLibrary(first, count, values);
      return;
    }
    const std::int64_t size = storage_.chunkSize, end = first + count, overlap = options_.overlap;
    if (size == 0) {
      file_.read(storage_.address + bytesOf(first), {bytes, bytesOf(count)});
      return;
    }
    std::vector<Located> extents((end - 1) / size - first / size + 1);
    if (storage_.direct) index_.locate(first / size, extents);
    JoinedReads unfiltered(file_);
    for (std::int64_t chunk = first / size; chunk * size < end; ++chunk) {
      const std::int64_t from = std::max(first, chunk * size),
                         to = std::min(end, (chunk + 1) * size);
      const Part part{chunk, from - chunk * size, to - from, bytes + bytesOf(from - first),
                      extents[chunk - first / size]};
      if (storage_.filtered) {
        // A share is a value, or with an overlap each run of values that touches the chunk.
        readFiltered(part, std::min(end - overlap, to) - std::max(first, from - overlap),
                     postponed);
      } else {
        readUnfiltered(part, unfiltered);
      }
    }
    unfiltered.finish();
  });
}

void DatasetReader::readUnfiltered(const Part& part, JoinedReads& reads) const {
  if (!part.extent) {
    readThroughLibrary(part.chunk * storage_.chunkSize + part.first, part.count, part.values);
  } else if (part.extent->size == bytesOf(storage_.chunkSize)) {
    reads.add(part.extent->address + bytesOf(part.first), {part.values, bytesOf(part.count)});
  } else {
    throw Error(fmt::format("a chunk has {} bytes, not {}", part.extent->size,
                            bytesOf(storage_.chunkSize)));
  }
}

void DatasetReader::readFiltered(const Part& part, std::int64_t shares,
                                 PostponedReads& postponed) const {
  const std::int64_t start = part.chunk * storage_.chunkSize;
  const std::int64_t allShares =
      std::min(dataset_.size - options_.overlap, start + storage_.chunkSize) -
      std::max<std::int64_t>(0, start - options_.overlap);
  const std::shared_ptr<SharedChunk> chunk = cache_.take(part.chunk, shares, allShares);
  if (std::unique_lock lock(chunk->mutex, std::try_to_lock); lock.owns_lock()) {
    copyOut(part, *chunk, std::move(lock));
  } else {
    postponed.add([this, part, chunk] {
      namingDataset(dataset_, [&] { copyOut(part, *chunk, std::unique_lock(chunk->mutex)); });
    });
  }
}

void DatasetReader::copyOut(const Part& part, SharedChunk& chunk,
                            std::unique_lock<std::mutex> lock) const {
  if (chunk.bytes == nullptr) decompress(part, chunk);
  lock.unlock();
  if (chunk.shuffled) {
    unshuffle({chunk.bytes.get(), bytesOf(storage_.chunkSize)}, widthOf(dataset_.type), part.first,
              part.count, part.values);
  } else {
    std::memcpy(part.values, chunk.bytes.get() + bytesOf(part.first), bytesOf(part.count));
  }
}

void DatasetReader::decompress(const Part& part, SharedChunk& chunk) const {
  const std::int64_t size = storage_.chunkSize, index = part.chunk;
  Buffer bytes = options_.pool.take(bytesOf(size));
  if (const Located& extent = part.extent) {
    const StoredChunk stored{options_.pool.take(extent->size), extent->size};
    file_.read(extent->address, {stored.bytes.get(), stored.size});
    inflateChunk(stored, {bytes.get(), bytesOf(size)});
    chunk.shuffled = storage_.shuffled;
  } else {
    readThroughLibrary(index * size, std::min(size, dataset_.size - index * size), bytes.get());
  }
  chunk.bytes = std::move(bytes);
}

void DatasetReader::readThroughLibrary(hsize_t first, hsize_t count, void* values) const {
  // The library leaves values that were never written as they are, if the file has no fill value.
  std::memset(values, 0, bytesOf(static_cast<std::int64_t>(count)));
  const Lock lock;
  const Handle type = typeOf(dataset_.type);
  const Handle inFile(H5Dget_space(dataset_.handle));
  const Handle inMemory(H5Screate_simple(1, &count, nullptr));
  check(H5Sselect_hyperslab(inFile, H5S_SELECT_SET, &first, nullptr, &count, nullptr));
  const herr_t status = H5Dread(dataset_.handle, type, inMemory, inFile, H5P_DEFAULT, values);
  if (status < 0 && storage_.missingFilter) {
    throw Error(fmt::format(
        "the HDF5 library lacks the filter {}; set HDF5_PLUGIN_PATH, or store the file with gzip",
        *storage_.missingFilter));
  }
  check(status);
}

}  // namespace convoy::hdf5
