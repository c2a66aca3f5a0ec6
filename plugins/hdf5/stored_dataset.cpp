#include "hdf5/stored_dataset.hpp"

#include <cstring>
#include <fmt/format.h>

#include "hdf5/filters.hpp"
#include "hdf5/virtual_dataset.hpp"

namespace convoy::hdf5 {

StoredDataset::StoredDataset(hid_t file, std::string path, std::int64_t expected)
    : Dataset(file, std::move(path), expected), file_(RawFile::of(handle)) {
  checkSourcesExist(handle, this->path);
}

std::vector<StoredDataset::Located> StoredDataset::locate(std::int64_t first,
                                                          std::int64_t end) const {
  std::vector<Located> extents(end - first);
  if (!storage.direct) return extents;
  const std::scoped_lock lock(recentMutex_);
  std::optional<Lock> library;
  for (std::int64_t chunk = first; chunk < end; ++chunk) {
    const std::int64_t index = chunk / chunksInGroup;
    ChunkGroup& group = recent_[index % recent_.size()];
    if (group.index != index) {
      if (!library) library.emplace();
      group = {};
      for (std::int64_t start = index * chunksInGroup * storage.chunkSize;
           start < size && std::ssize(group.extents) < chunksInGroup; start += storage.chunkSize)
        group.extents.push_back(file_.locateChunk(handle, start));
      group.index = index;
    }
    extents[chunk - first] = group.extents.at(chunk % chunksInGroup);
  }
  return extents;
}

void StoredDataset::checkChunkSize(const io::Extent& extent) const {
  const std::size_t extra = storage.hasChecksums ? sizeof(Checksum) : 0;
  if (const std::size_t wanted = bytesOf(storage.chunkSize) + extra;
      std::cmp_not_equal(extent.size, wanted))
    throw Error(fmt::format("a chunk has {} bytes, not {}", extent.size, wanted));
}

void StoredDataset::readPlain(std::int64_t first, std::int64_t count, std::byte* values) const {
  const std::int64_t step = storage.chunkSize, end = first + count;
  JoinedReads reads(file_.bytes());
  if (!storage.direct) {
    readThroughLibrary(first, count, values);
  } else if (step == 0) {
    reads.add(storage.address + first * widthOf(type), {values, bytesOf(count)});
  } else {
    for (std::int64_t start = first - first % step;
         const Located& extent : locate(first / step, (end - 1) / step + 1)) {
      const std::int64_t from = std::max(first, start), to = std::min(end, start + step);
      std::byte* own = values + bytesOf(from - first);
      if (extent) {
        checkChunkSize(*extent);
        reads.add(extent->offset + (from - start) * widthOf(type), {own, bytesOf(to - from)});
      } else {
        readThroughLibrary(from, to - from, own);
      }
      start += step;
    }
  }
  reads.finish();
}

void StoredDataset::readChunkInto(std::int64_t chunk, std::byte* values) const {
  const std::int64_t first = chunk * storage.chunkSize;
  const Located extent = locate(chunk, chunk + 1)[0];
  if (!extent) {
    readThroughLibrary(first, std::min(storage.chunkSize, size - first), values);
    return;
  }
  Checksum stored{};
  checkChunkSize(*extent);
  const std::span bytes(values, bytesOf(storage.chunkSize));
  file_.bytes().read(extent->offset, bytes);
  file_.bytes().read(extent->end() - std::ssize(stored), stored);
  verifyChecksum(bytes, stored);
}

LoadedChunk StoredDataset::loadChunk(std::int64_t chunk, const BufferPool& pool) const {
  const std::int64_t first = chunk * storage.chunkSize;
  const Located extent = locate(chunk, chunk + 1)[0];
  if (extent && !storage.isPacked()) {
    checkChunkSize(*extent);
    thread_local std::vector<std::byte> scratch;
    scratch.resize(std::max(scratch.size(), bytesOf(storage.chunkSize)));
    readChunkInto(chunk, scratch.data());
    return {};
  }
  const Buffer values = pool.take(bytesOf(storage.chunkSize));
  if (!extent) {
    readThroughLibrary(first, std::min(storage.chunkSize, size - first), values.get());
    return {values};
  }
  // A checksum after the deflated bytes is left unread, since those have one of their own.
  const StoredChunk stored{pool.take(extent->size), static_cast<std::size_t>(extent->size)};
  file_.bytes().read(extent->offset, {stored.bytes.get(), stored.size});
  inflateChunk(stored, {values.get(), bytesOf(storage.chunkSize)});
  return {values, storage.shuffled};
}

void StoredDataset::addExtents(std::int64_t first, std::int64_t end,
                               std::vector<io::Extent>& extents) const {
  const std::int64_t step = storage.chunkSize;
  if (first < 0 || first >= end || end > size) return;
  if (step > 0) {
    const Lock lock;
    for (std::int64_t start = first - first % step; start < end; start += step) {
      if (const Located extent = file_.locateChunk(handle, start)) extents.push_back(*extent);
    }
  } else if (storage.direct) {
    extents.push_back({storage.address + first * widthOf(type), (end - first) * widthOf(type)});
  }
}

void StoredDataset::readThroughLibrary(std::int64_t first, std::int64_t count, void* values) const {
  // The library leaves values that were never written as they are, if the file has no fill value.
  std::memset(values, 0, bytesOf(count));
  const Lock lock;
  const hsize_t start = first, length = count;
  const Handle inFile(H5Dget_space(handle)), inMemory(H5Screate_simple(1, &length, nullptr));
  const Handle own = typeOf(type);
  check(H5Sselect_hyperslab(inFile, H5S_SELECT_SET, &start, nullptr, &length, nullptr));
  const herr_t status = H5Dread(handle, own, inMemory, inFile, H5P_DEFAULT, values);
  if (status < 0 && storage.missingFilter) {
    throw Error(fmt::format(
        "the HDF5 library lacks the filter {}; set HDF5_PLUGIN_PATH, or store the file with gzip",
        *storage.missingFilter));
  }
  check(status);
}

}  // namespace convoy::hdf5
