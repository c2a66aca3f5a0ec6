#include "hdf5/file_writer.hpp"

#include <algorithm>
#include <cstring>
#include <filesystem>

#include "hdf5/chunk_writer.hpp"
#include "hdf5/sample.hpp"

namespace convoy::hdf5 {

namespace {

constexpr std::int64_t leastChunkSize = 1024, mostChunkSize = 32768;
constexpr std::int64_t openChunkBytes = 32 << 20;

/// The values in a chunk of a column. Wide tables get short chunks, since each column has one open.
/// Columns fill their first chunks together, and so are made in their order.
std::int64_t columnChunkSize(const std::vector<io::MappedTable>& tables) {
  std::int64_t rowBytes = 0;
  for (const io::MappedTable& table : tables) rowBytes += table.schema.rowBytes();
  std::int64_t size = mostChunkSize;
  while (size > leastChunkSize && size * rowBytes > openChunkBytes) size /= 2;
  return size;
}

/// Cuts events into the chunks of a file.
class Hdf5FileWriter final : public io::FileWriter {
 public:
  Hdf5FileWriter(const std::string& path, const io::Metadata& metadata, WorkerPool* workers);

  void append(std::int64_t events, std::span<const io::BranchView> branches) override;
  void close(const io::Metadata& metadata) override;

 private:
  /// A dataset, and its last values, which are too few for a chunk.
  struct OpenChunk {
    OutputDataset dataset;
    std::int64_t capacity;
    Buffer values{};
    std::int64_t size = 0;

    std::size_t bytesOf(std::int64_t count) const { return count * widthOf(dataset.column.type); }
  };
  /// The values of one `append` for one dataset.
  struct NewValues {
    const void* values;
    std::int64_t count;
    Offsets offsets{};  ///< Empty if each event has one value.
    std::int64_t taken = 0;
  };
  struct Table {
    std::size_t columns;
    std::int64_t rows = 0;
    std::vector<std::int64_t> ends{};  ///< The offsets that the latest `append` adds to the file.
  };

  void createGroups(const std::vector<io::MappedTable>& tables);
  std::vector<NewValues> valuesOf(std::int64_t events, std::span<const io::BranchView> branches);
  std::vector<std::size_t> orderOfFullChunks(const std::vector<NewValues>& added) const;
  /// Takes values until the chunk is full or there are no more.
  void fill(OpenChunk& chunk, NewValues& added);

  Handle file_;
  std::vector<Handle> groups_;
  std::vector<OpenChunk> chunks_;  ///< Of the headers, and then each table's offsets and columns.
  std::vector<Table> tables_;
  bool hasBlocks_ = false;
  ChunkWriter writer_;
};

Hdf5FileWriter::Hdf5FileWriter(const std::string& path, const io::Metadata& metadata,
                               WorkerPool* workers)
    : writer_(std::stoi(metadata.compression), workers) {
  // Only standard output can be either, since any other file is written under a new name.
  namespace fs = std::filesystem;
  if (fs::is_fifo(path) || (fs::is_regular_file(path) && !fs::is_empty(path)))
    throw Error("HDF5 cannot go into a pipe, or be appended to a file; name a file of its own");
  const Lock lock;
  const Handle options(H5Pcreate(H5P_FILE_CREATE));
  check(H5Pset_obj_track_times(options, false));
  // Nobody else knows the file's name until it is complete, and some file systems have no locks.
  const Handle access = fileAccess();
  check(H5Pset_file_locking(access, false, true));
  // From this version on, the file's structure has checksums, and so have its lists of chunks.
  check(H5Pset_libver_bounds(access, H5F_LIBVER_V110, H5F_LIBVER_V110));
  // A reader of a remote file finds the headers of many datasets with one request.
  hsize_t datasets = 0;
  for (const io::MappedTable& table : metadata.tables) datasets += 1 + table.branches.size();
  check(H5Pset_meta_block_size(access, std::clamp<hsize_t>(512 * datasets, 2 << 10, 64 << 10)));
  file_ = Handle(H5Fcreate(path.c_str(), H5F_ACC_TRUNC, options, access));
  setAttribute(file_, "format", "convoy");
  setAttribute(file_, "format_version", formatVersion);
  setAttribute(file_, "convoy_version", CONVOY_VERSION);
  setAttribute(file_, "config", metadata.config);
  createGroups(metadata.tables);
  limitMetadataCache(file_, chunks_.size());
}

template <class Named>
std::vector<std::string> linksOf(const std::vector<Named>& members) {
  std::vector<std::string> names(members.size());
  std::ranges::transform(members, names.begin(), &Named::name);
  return linksFor(std::move(names));
}

void Hdf5FileWriter::createGroups(const std::vector<io::MappedTable>& tables) {
  const auto group = [this](hid_t parent, const std::string& name) -> hid_t {
    return groups_.emplace_back(makeGroup(parent, name));
  };
  const auto addFlat = [this](hid_t parent, const std::string& path, ColumnType type) {
    chunks_.push_back({{parent, path, {path, type}}, mostChunkSize});
  };
  group(file_, "events");
  for (int header = 0; header < io::headerCount; ++header)
    addFlat(file_, headerPaths.at(header),
            header == io::weightAt ? ColumnType::Double : ColumnType::Int64);
  const hid_t all = group(file_, "tables");
  const std::int64_t chunkSize = columnChunkSize(tables);
  for (const std::string& link : linksOf(tables)) {
    const io::MappedTable& table = tables[tables_.size()];
    tables_.push_back({table.branches.size()});
    const hid_t own = group(all, link);
    setName(own, link, table.name);
    setAttribute(own, "type", table.schema.name());
    if (table.schema.notes().oneRow) setAttribute(own, "one_row", std::int64_t{1});
    const hid_t columns = group(own, "columns");
    addFlat(own, "offsets", ColumnType::Int64);
    const std::int64_t firstOffset = 0;
    NewValues start{&firstOffset, 1};
    fill(chunks_.back(), start);
    for (std::size_t index = 0; const std::string& member : linksOf(table.schema.columns()))
      chunks_.push_back({{columns, member, table.schema.columns()[index++]}, chunkSize});
  }
}

void Hdf5FileWriter::append(std::int64_t events, std::span<const io::BranchView> branches) {
  const std::span blocks(static_cast<const std::int64_t*>(branches[io::blockAt].values), events);
  hasBlocks_ |= std::ranges::any_of(blocks, [](std::int64_t block) { return block != 0; });
  std::vector<NewValues> added = valuesOf(events, branches);
  for (const std::size_t index : orderOfFullChunks(added)) fill(chunks_[index], added[index]);
  for (std::size_t index = 0; index < chunks_.size(); ++index) fill(chunks_[index], added[index]);
}

std::vector<Hdf5FileWriter::NewValues> Hdf5FileWriter::valuesOf(
    std::int64_t events, std::span<const io::BranchView> branches) {
  std::vector<NewValues> added;
  added.reserve(chunks_.size());
  for (const io::BranchView& header : branches.first(io::headerCount))
    added.push_back({header.values, events});
  branches = branches.subspan(io::headerCount);
  for (Table& table : tables_) {
    if (table.columns == 0) throw Error("a table has no columns");
    const Offsets offsets = branches[0].offsets;
    table.ends.resize(events);
    for (std::int64_t event = 1; event <= events; ++event)
      table.ends[event - 1] = table.rows + (offsets.empty() ? event : offsets[event]);
    const std::int64_t rows = table.ends.back() - table.rows;
    table.rows += rows;
    added.push_back({table.ends.data(), events});
    for (const io::BranchView& column : branches.first(table.columns))
      added.push_back({column.values, rows, offsets});
    branches = branches.subspan(table.columns);
  }
  return added;
}

/// Gives the dataset of each chunk that becomes full. They are in the order in which they would
/// become full if the events came one at a time.
std::vector<std::size_t> Hdf5FileWriter::orderOfFullChunks(
    const std::vector<NewValues>& added) const {
  std::vector<std::pair<std::int64_t, std::size_t>> eventsAndDatasets;
  for (std::size_t index = 0; index < chunks_.size(); ++index) {
    const OpenChunk& chunk = chunks_[index];
    const std::span offsets = added[index].offsets;
    for (std::int64_t last = chunk.capacity - chunk.size - 1; last < added[index].count;
         last += chunk.capacity) {
      const std::int64_t event =
          offsets.empty() ? last : std::ranges::upper_bound(offsets, last) - offsets.begin() - 1;
      eventsAndDatasets.emplace_back(event, index);
    }
  }
  std::ranges::sort(eventsAndDatasets);
  std::vector<std::size_t> datasets;
  datasets.reserve(eventsAndDatasets.size());
  for (const auto& [event, dataset] : eventsAndDatasets) datasets.push_back(dataset);
  return datasets;
}

void Hdf5FileWriter::fill(OpenChunk& chunk, NewValues& added) {
  const std::int64_t count = std::min(chunk.capacity - chunk.size, added.count - added.taken);
  if (count == 0) return;
  const std::byte* values =
      static_cast<const std::byte*>(added.values) + chunk.bytesOf(added.taken);
  added.taken += count;
  if (chunk.size == 0) chunk.values = writer_.takeBuffer(chunk.bytesOf(chunk.capacity));
  std::memcpy(chunk.values.get() + chunk.bytesOf(chunk.size), values, chunk.bytesOf(count));
  chunk.size += count;
  if (chunk.size == chunk.capacity)
    writer_.add(chunk.dataset, std::move(chunk.values), chunk.capacity,
                std::exchange(chunk.size, 0));
}

void Hdf5FileWriter::close(const io::Metadata& metadata) {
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
  setAttribute(file_, "coverage", metadata.coverage);
  const SampleTotals& kept = metadata.kept.value();
  setAttribute(file_, "events", kept.events);
  writeSample(file_, kept, metadata.sample);
  if (!hasBlocks_)
    check(
        H5Ldelete(file_, headerPaths[io::blockAt], H5P_DEFAULT));  // Readers are spared the zeros.
  check(H5Fflush(file_, H5F_SCOPE_GLOBAL));
  chunks_.clear();
  groups_.clear();
  file_.close();
}

}  // namespace

std::unique_ptr<io::FileWriter> createFile(const std::string& path,
                                           const std::vector<io::Branch>& /*branches*/,
                                           const io::Metadata& metadata, WorkerPool* workers) {
  return std::make_unique<Hdf5FileWriter>(path, metadata, workers);
}

}  // namespace convoy::hdf5
