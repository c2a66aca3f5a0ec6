#include "hdf5/file_reader.hpp"

#include <algorithm>
#include <fmt/format.h>

#include <convoy/error.hpp>

#include "limits.hpp"

namespace convoy::hdf5 {

namespace {

constexpr std::int64_t offsetsAhead = 16384;
/// Enough to pay for the library's calls, and little enough to stay in the cache.
constexpr std::int64_t readBytes = 1 << 20;

}  // namespace

void FileReader::Dataset::read(hsize_t first, hsize_t count, void* values) const {
  if (count == 0) return;
  check(H5Sselect_hyperslab(space, H5S_SELECT_SET, &first, nullptr, &count, nullptr));
  check(H5Dread(handle, inMemory, Handle(H5Screate_simple(1, &count, nullptr)), space, H5P_DEFAULT,
                values));
}

template <class T>
void FileReader::Dataset::read(std::int64_t first, std::int64_t count,
                               std::vector<T>& values) const {
  values.resize(count);
  read(first, count, values.data());
}

bool FileReader::isHdf5(const std::string& path) {
  const Lock lock;
  return H5Fis_hdf5(path.c_str()) > 0;
}

FileReader::FileReader(std::string path) : path_(std::move(path)) {
  const Lock lock;
  try {
    if (!isHdf5(path_)) throw Error("it is not an HDF5 file");
    file_ = Handle(H5Fopen(path_.c_str(), H5F_ACC_RDONLY, H5P_DEFAULT));
    if (textAttribute(file_, "format") != "convoy")
      throw Error("it is HDF5, but has not the layout that Hdf5Writer writes");
    if (const std::int64_t version = numberAttribute(file_, "format_version");
        version < 1 || version > formatVersion) {
      throw Error(fmt::format("it has format version {}, and this Convoy reads up to {}", version,
                              formatVersion));
    }
    description_.config = textAttribute(file_, "config");
    size_ =
        headers_.emplace_back(open(file_, "events/number", std::nullopt, ColumnType::Int64)).size;
    headers_.push_back(open(file_, "events/run", size_, ColumnType::Int64));
    headers_.push_back(open(file_, "events/weight", size_, ColumnType::Double));
    const Handle tables(H5Gopen2(file_, "tables", H5P_DEFAULT));
    for (const std::string& name : membersOf(tables))
      openTable(Handle(H5Gopen2(tables, name.c_str(), H5P_DEFAULT)), name);
  } catch (const Error& error) {
    throw Error("cannot read " + path_ + ": " + error.what());
  }
}

FileReader::Dataset FileReader::open(hid_t group, const std::string& name,
                                     std::optional<std::int64_t> size,
                                     std::optional<ColumnType> as) {
  Handle dataset(H5Dopen2(group, name.c_str(), H5P_DEFAULT));
  Handle space(H5Dget_space(dataset));
  const std::optional<ColumnType> type = columnTypeOf(Handle(H5Dget_type(dataset)));
  if (!type || H5Sget_simple_extent_ndims(space) != 1)
    throw Error(name + " is not a flat list of numbers");
  const std::int64_t length = H5Sget_simple_extent_npoints(space);
  if (length < 0 || length == INT64_MAX || length != size.value_or(length))
    throw Error(fmt::format("{} has {} values, not {}", name, length, size.value_or(0)));

  const Handle stored(H5Dget_create_plist(dataset));
  if (H5Pget_nfilters(stored) == 0) {  // Without a cache, chunks are read straight into our memory.
    const Handle access(H5Pcreate(H5P_DATASET_ACCESS));
    check(H5Pset_chunk_cache(access, 0, 0, H5D_CHUNK_CACHE_W0_DEFAULT));
    dataset.close();
    dataset = Handle(H5Dopen2(group, name.c_str(), access));
  } else if (unsigned level = 0; description_.compression == 0) {
    std::size_t values = 1;
    H5Pget_filter_by_id2(stored, H5Z_FILTER_DEFLATE, nullptr, &values, &level, 0, nullptr, nullptr);
    description_.compression = static_cast<int>(level);
  }
  return {std::move(dataset), *type, length, std::move(space), typeOf(as.value_or(*type))};
}

void FileReader::openTable(hid_t group, const std::string& name) {
  Table& table = tables_.emplace_back(Table{open(group, "offsets", size_ + 1, ColumnType::Int64)});
  std::int64_t firstRow = 0, rows = 0;
  table.offsets.read(0, 1, &firstRow);
  table.offsets.read(size_, 1, &rows);
  if (firstRow != 0) throw Error(fmt::format("the offsets of table {} do not begin with 0", name));
  const Handle members(H5Gopen2(group, "columns", H5P_DEFAULT));
  std::vector<Column> columns;
  for (const std::string& column : membersOf(members)) {
    const Dataset& dataset = table.columns.emplace_back(open(members, column, rows));
    columns.push_back(
        {column,
         dataset.type,
         {textAttribute(dataset.handle, "unit"), textAttribute(dataset.handle, "title")}});
  }
  if (columns.empty()) throw Error(fmt::format("table {} has no columns", name));
  description_.tables.push_back({name, Schema(textAttribute(group, "type"), columns)});
}

void FileReader::checkMatches(const Description& other, const std::string& first) const {
  if (description_.tables != other.tables)
    throw Error(fmt::format("{} has other tables, columns or units than {}", path_, first));
}

void FileReader::read(std::int64_t first, Events& events) {
  const Lock lock;
  try {
    if (first < aheadFrom_ || first >= aheadTo_) readOffsets(first);
    readBlock(first, events);
  } catch (const Error& error) {
    throw Error("cannot read " + path_ + ": " + error.what());
  }
}

void FileReader::readOffsets(std::int64_t first) {
  aheadFrom_ = first;
  aheadTo_ = first + std::min(offsetsAhead, size_ - first);
  headers_[0].read(first, aheadTo_ - first, numbers_);
  headers_[1].read(first, aheadTo_ - first, runs_);
  headers_[2].read(first, aheadTo_ - first, weights_);
  for (std::size_t index = 0; index < tables_.size(); ++index) {
    Table& table = tables_[index];
    table.offsets.read(first, aheadTo_ - first + 1, table.ahead);
    for (std::int64_t event = first; event < aheadTo_; ++event) {
      const std::int64_t from = table.ahead[event - first], to = table.ahead[event - first + 1];
      if (from >= 0 && from <= to && to <= table.columns[0].size && to - from <= limits::eventRows)
        continue;
      throw Error(
          fmt::format("table {} gives the event at position {} the rows {} to {}, of {}; the limit "
                      "for an event is {}",
                      description_.tables[index].name, event, from, to, table.columns[0].size,
                      limits::eventRows));
    }
  }
}

void FileReader::readBlock(std::int64_t first, Events& events) {
  const std::int64_t at = first - aheadFrom_;
  std::int64_t count = 0;
  for (std::int64_t bytes = 0; bytes < readBytes && first + count < aheadTo_; ++count) {
    for (std::size_t index = 0; index < tables_.size(); ++index) {
      const std::int64_t* offset = &tables_[index].ahead[at + count];
      bytes += (offset[1] - offset[0]) * description_.tables[index].schema.rowBytes();
    }
  }
  events.numbers.assign(numbers_.begin() + at, numbers_.begin() + at + count);
  events.runs.assign(runs_.begin() + at, runs_.begin() + at + count);
  events.weights.assign(weights_.begin() + at, weights_.begin() + at + count);
  for (std::size_t index = 0; index < tables_.size(); ++index) {
    const Table& stored = tables_[index];
    Events::Table& table = events.tables[index];
    table.offsets.assign(stored.ahead.begin() + at, stored.ahead.begin() + at + count + 1);
    for (std::int64_t& offset : table.offsets) offset -= stored.ahead[at];
    for (std::size_t column = 0; column < stored.columns.size(); ++column) {
      const Dataset& dataset = stored.columns[column];
      std::vector<std::byte>& values = table.columns[column];
      const std::size_t bytes = table.offsets.back() * bytesOf(dataset.type);
      values.resize(std::max(values.size(), bytes));
      dataset.read(stored.ahead[at], table.offsets.back(), values.data());
      if (dataset.type == ColumnType::Bool)
        std::ranges::replace_if(
            values, [](std::byte value) { return value > std::byte{1}; }, std::byte{1});
    }
  }
}

}  // namespace convoy::hdf5
