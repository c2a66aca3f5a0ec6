#include "hdf5/dataset_reader.hpp"

#include <cstring>
#include <fmt/format.h>

#include "hdf5/filters.hpp"

namespace convoy::hdf5 {

namespace {

constexpr int chunksAhead = 2;

template <class Action>
void namingDataset(const Dataset& dataset, const Action& action) {
  try {
    action();
  } catch (const Error& error) {
    throw Error(fmt::format("{}: {}", dataset.path, error.what()));
  }
}

}  // namespace

// A job has two batches in flight for each thread, and a batch shares a chunk at either end.
DatasetReader::DatasetReader(std::shared_ptr<const StoredDataset> dataset, const Options& options,
                             int overlap)
    : dataset_(std::move(dataset)),
      workers_(options.workers),
      overlap_(overlap),
      cache_(dataset_, options.pool, 2 * options.threads + 2 + chunksAhead) {}

void DatasetReader::read(std::int64_t first, std::int64_t count, void* values,
                         PostponedReads& postponed) const {
  if (count == 0) return;
  namingDataset(*dataset_, [&] {
    if (dataset_->storage.isFiltered()) {
      readFiltered(first, first + count, static_cast<std::byte*>(values), postponed);
    } else {
      dataset_->readPlain(first, count, static_cast<std::byte*>(values));
    }
  });
}

void DatasetReader::readFiltered(std::int64_t first, std::int64_t end, std::byte* values,
                                 PostponedReads& postponed) const {
  const std::int64_t size = dataset_->storage.chunkSize;
  // Many batches are about to wait for the same next chunk, unless it is loaded before they come.
  if (const std::int64_t last = (end - 1) / size;
      workers_ != nullptr && 2 * (end - first) <= size && first <= last * size &&
      (last + chunksAhead) * size < dataset_->size)
    offer(*workers_, take(last + chunksAhead, 0));
  for (std::int64_t chunk = first / size; chunk * size < end; ++chunk) {
    const std::int64_t from = std::max(first, chunk * size), to = std::min(end, (chunk + 1) * size);
    const Part part{chunk, from - chunk * size, to - from,
                    values + dataset_->bytesOf(from - first)};
    if (part.count == size && overlap_ == 0 && !dataset_->storage.isPacked()) {
      dataset_->readChunkInto(chunk, part.values);
      continue;
    }
    const auto loaded =
        take(chunk, std::min(end - overlap_, to) - std::max(first, from - overlap_));
    loaded->finishUnlessBegun();
    if (loaded->isDone()) {
      copyOut(part, *loaded);
    } else {
      postponed.add([=, this] { namingDataset(*dataset_, [&] { copyOut(part, *loaded); }); });
    }
  }
}

io::SharedWork<LoadedChunk> DatasetReader::take(std::int64_t chunk, std::int64_t shares) const {
  const std::int64_t size = dataset_->storage.chunkSize, start = chunk * size;
  return cache_.take(chunk, shares,
                     std::min(dataset_->size - overlap_, start + size) -
                         std::max<std::int64_t>(0, start - overlap_));
}

void DatasetReader::copyOut(const Part& part, const io::Deferred<LoadedChunk>& chunk) const {
  const auto& [bytes, shuffled] = chunk.get();
  if (bytes == nullptr) {
    dataset_->readPlain(part.chunk * dataset_->storage.chunkSize + part.first, part.count,
                        part.values);
  } else if (shuffled) {
    unshuffle({bytes.get(), dataset_->bytesOf(dataset_->storage.chunkSize)},
              widthOf(dataset_->type), part.first, part.count, part.values);
  } else {
    std::memcpy(part.values, bytes.get() + dataset_->bytesOf(part.first),
                dataset_->bytesOf(part.count));
  }
}

}  // namespace convoy::hdf5
