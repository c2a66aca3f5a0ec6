#include "hdf5/file_writer.hpp"

#include <algorithm>
#include <cstring>
#include <filesystem>

namespace convoy::hdf5 {

namespace {

constexpr std::int64_t leastChunkSize = 1024, mostChunkSize = 65536;
constexpr std::int64_t openChunkBytes = 32 << 20;

/// The values in a chunk of a column. Wide tables get short chunks, since each column has one open.
/// Columns fill their first chunks together, and so are made in their order.
std::int64_t columnChunkSize(const Description& description) {
  std::int64_t rowBytes = 0;
  for (const StoredTable& table : description.tables) rowBytes += table.schema.rowBytes();
  std::int64_t size = mostChunkSize;
  while (size > leastChunkSize && size * rowBytes > openChunkBytes) size /= 2;
  return size;
}

}  // namespace

template <class Action>
void FileWriter::namingFile(const Action& action) {
  try {
    action();
  } catch (const Error& error) {
    throw Error("cannot write " + path_ + ": " + error.what());
  }
}

FileWriter::FileWriter(std::string path, const Description& description, int compression,
                       WorkerPool* workers)
    : path_(std::move(path)),
      tables_(description.tables.size()),
      writer_(compression, workers, pool_) {
  namingFile([&] {
    // Only standard output can be either, since any other file is written under a new name.
    namespace fs = std::filesystem;
    if (fs::is_fifo(path_) || (fs::is_regular_file(path_) && !fs::is_empty(path_)))
      throw Error("HDF5 cannot go into a pipe, or be appended to a file; name a file of its own");
    const Lock lock;
    const Handle options(H5Pcreate(H5P_FILE_CREATE));
    check(H5Pset_obj_track_times(options, false));
    // Nobody else knows the file's name until it is complete, and some file systems have no locks.
    const Handle access = fileAccess();
    check(H5Pset_file_locking(access, false, true));
    file_ = Handle(H5Fcreate(path_.c_str(), H5F_ACC_TRUNC, options, access));
    setAttribute(file_, "format", "convoy");
    setAttribute(file_, "format_version", formatVersion);
    setAttribute(file_, "convoy_version", CONVOY_VERSION);
    setAttribute(file_, "config", description.config);
    if (!description.shards.empty()) setAttribute(file_, "shards", description.shards);
    createGroups(description);
    limitMetadataCache(file_, chunks_.size());
  });
}

void FileWriter::createGroups(const Description& description) {
  const auto group = [this](hid_t parent, const std::string& name) -> hid_t {
    return groups_.emplace_back(makeGroup(parent, name));
  };
  const hid_t events = group(file_, "events");
  chunks_.push_back({{events, {"number", ColumnType::Int64}}, mostChunkSize});
  chunks_.push_back({{events, {"run", ColumnType::Int64}}, mostChunkSize});
  chunks_.push_back({{events, {"weight", ColumnType::Double}}, mostChunkSize});
  chunks_.push_back({{events, {"luminosity_block", ColumnType::Int64}}, mostChunkSize});
  const hid_t tables = group(file_, "tables");
  const std::int64_t chunkSize = columnChunkSize(description);
  for (const StoredTable& stored : description.tables) {
    const hid_t own = group(tables, stored.name);
    setAttribute(own, "type", stored.schema.name());
    if (stored.schema.notes().oneRow) setAttribute(own, "one_row", std::int64_t{1});
    const hid_t columns = group(own, "columns");
    chunks_.push_back({{own, {"offsets", ColumnType::Int64}}, mostChunkSize});
    const std::int64_t firstOffset = 0;
    NewValues start{&firstOffset, 1};
    fill(chunks_.back(), start);
    for (const Column& column : stored.schema.columns())
      chunks_.push_back({{columns, column}, chunkSize});
  }
}

void FileWriter::append(const Events& events) {
  if (events.headers.numbers.empty()) return;
  detail::WeightSums sums = weights_;  // A copy can stay in registers.
  for (const double weight : events.headers.weights) sums.add(weight);
  weights_ = sums;
  hasBlocks_ |=
      std::ranges::any_of(events.headers.blocks, [](std::int64_t block) { return block != 0; });
  namingFile([&] {
    std::vector<NewValues> added = valuesOf(events);
    for (const std::size_t index : orderOfFullChunks(added)) fill(chunks_[index], added[index]);
    for (std::size_t index = 0; index < chunks_.size(); ++index) fill(chunks_[index], added[index]);
  });
}

std::vector<FileWriter::NewValues> FileWriter::valuesOf(const Events& events) {
  const Headers& headers = events.headers;
  const std::int64_t count = std::ssize(headers.numbers);
  std::vector<NewValues> added{{headers.numbers.data(), count},
                               {headers.runs.data(), count},
                               {headers.weights.data(), count},
                               {headers.blocks.data(), count}};
  added.reserve(chunks_.size());
  for (std::size_t index = 0; index < tables_.size(); ++index) {
    Table& table = tables_[index];
    const auto& [offsets, columns] = events.tables[index];
    table.ends.resize(count);
    std::ranges::transform(
        offsets.subspan(1), table.ends.begin(),
        [shift = table.rows - offsets[0]](std::int64_t end) { return end + shift; });
    table.rows = table.ends.back();
    added.push_back({table.ends.data(), count});
    for (const void* column : columns)
      added.push_back({column, offsets.back() - offsets[0], offsets});
  }
  return added;
}

/// Gives the dataset of each chunk that becomes full. They are in the order in which they would
/// become full if the events came one at a time.
std::vector<std::size_t> FileWriter::orderOfFullChunks(const std::vector<NewValues>& added) const {
  std::vector<std::pair<std::int64_t, std::size_t>> eventsAndDatasets;
  for (std::size_t index = 0; index < chunks_.size(); ++index) {
    const OpenChunk& chunk = chunks_[index];
    const std::span offsets = added[index].offsets;
    for (std::int64_t last = chunk.capacity - chunk.size - 1; last < added[index].count;
         last += chunk.capacity) {
      const std::int64_t event =
          offsets.empty()
              ? last
              : std::ranges::upper_bound(offsets, offsets[0] + last) - offsets.begin() - 1;
      eventsAndDatasets.emplace_back(event, index);
    }
  }
  std::ranges::sort(eventsAndDatasets);
  std::vector<std::size_t> datasets;
  datasets.reserve(eventsAndDatasets.size());
  for (const auto& [event, dataset] : eventsAndDatasets) datasets.push_back(dataset);
  return datasets;
}

void FileWriter::fill(OpenChunk& chunk, NewValues& added) {
  const std::int64_t count = std::min(chunk.capacity - chunk.size, added.count - added.taken);
  if (count == 0) return;
  const std::byte* values =
      static_cast<const std::byte*>(added.values) + chunk.bytesOf(added.taken);
  added.taken += count;
  if (count == chunk.capacity) {
    writer_.addBorrowed(chunk.dataset, values, count);
    return;
  }
  if (chunk.size == 0) chunk.values = pool_.take(chunk.bytesOf(chunk.capacity));
  std::memcpy(chunk.values.get() + chunk.bytesOf(chunk.size), values, chunk.bytesOf(count));
  chunk.size += count;
  if (chunk.size == chunk.capacity)
    writer_.add(chunk.dataset, std::move(chunk.values), chunk.capacity,
                std::exchange(chunk.size, 0));
}

void FileWriter::close(const std::optional<SampleTotals>& sample) {
  namingFile([&] {
    writer_.flush();
    for (OpenChunk& chunk : chunks_) {
      // A dataset that has no chunk yet gets one of just its size.
      const bool begun = chunk.dataset.size > 0;
      const std::int64_t size = begun || chunk.size == 0 ? chunk.capacity : chunk.size;
      if (chunk.size > 0)
        std::memset(chunk.values.get() + chunk.bytesOf(chunk.size), 0,
                    chunk.bytesOf(size - chunk.size));
      writer_.add(chunk.dataset, std::move(chunk.values), size, chunk.size);
    }
    writer_.flush();
    const Lock lock;
    writeSample(file_, totals(), sample);
    if (!hasBlocks_)
      check(H5Ldelete(file_, blockDataset, H5P_DEFAULT));  // Readers are spared the zeros.
    check(H5Fflush(file_, H5F_SCOPE_GLOBAL));
    chunks_.clear();
    groups_.clear();
    file_.close();
  });
}

}  // namespace convoy::hdf5
