#include "hdf5/file_reader.hpp"

#include <algorithm>
#include <climits>

#include "hdf5/conversion.hpp"
#include "io/limits.hpp"

namespace convoy::hdf5 {

namespace {

Handle openGroup(hid_t parent, const std::string& path) {
  return Handle(H5Gopen2(parent, path.c_str(), H5P_DEFAULT));
}

bool hasMember(hid_t group, const std::string& name) {
  return check(H5Lexists(group, name.c_str(), H5P_DEFAULT)) > 0;
}

std::string typeAndUnit(const Column& column) {
  const std::string& unit = column.notes.unit;
  return fmt::format("{} {}", typeName(column.type),
                     unit.empty() ? "without a unit" : "in " + unit);
}

}  // namespace

template <class Action>
auto FileReader::namingFile(const Action& action) const {
  try {
    return action();
  } catch (const Error& error) {
    throw Error("cannot read " + path_ + ": " + error.what());
  }
}

bool FileReader::isHdf5(const std::string& path) {
  const Lock lock;
  return H5Fis_hdf5(path.c_str()) > 0;
}

FileReader::FileReader(std::string path, int threads)
    : path_(std::move(path)), options_{.pool = {}, .threads = threads} {
  namingFile([this] {
    const Lock lock;
    if (!isHdf5(path_)) throw Error("it is not an HDF5 file");
    file_ = RawFile::open(path_);
    limitMetadataCache(file_, 0);
    if (textAttribute(file_, "format") != "convoy")
      throw Error("it is HDF5, but has not the layout that Hdf5Writer writes");
    if (const std::int64_t version = numberAttribute(file_, "format_version");
        version < 1 || version > formatVersion) {
      throw Error(fmt::format("it has format version {}, and this Convoy reads up to {}", version,
                              formatVersion));
    }
    size_ = headers_.emplace_back(Dataset(file_, "events/number", std::nullopt), options_)
                .dataset()
                .size;
    headers_.emplace_back(Dataset(file_, "events/run", size_), options_);
    headers_.emplace_back(Dataset(file_, "events/weight", size_), options_);
    if (hasMember(file_, blockDataset))
      headers_.emplace_back(Dataset(file_, blockDataset, size_), options_);
    tableGroup_ = openGroup(file_, "tables");
    sample_ = readSample(file_);
  });
}

FileReader::Table FileReader::openTable(const std::string& name) const {
  Table table{name, nullptr};
  {
    const Lock lock;
    table.offsets = std::make_unique<DatasetReader>(
        Dataset(file_, "tables/" + name + "/offsets", size_ + 1),
        DatasetReader::Options{.pool = options_.pool, .threads = options_.threads, .overlap = 1});
  }
  std::int64_t firstRow = 0;
  PostponedReads postponed;
  readAs(*table.offsets, 0, std::span(&firstRow, 1), postponed);
  readAs(*table.offsets, size_, std::span(&table.rows, 1), postponed);
  postponed.finish();
  if (firstRow != 0) throw Error(fmt::format("the offsets of table {} do not begin with 0", name));
  return table;
}

Description FileReader::describe() const {
  return namingFile([this] {
    Description description;
    std::vector<std::string> names;
    {
      const Lock lock;
      description.config = textAttribute(file_, "config");
      description.shards = textAttribute(file_, "shards");
      names = membersOf(tableGroup_);
    }
    for (const std::string& name : names) {
      const std::int64_t rows = openTable(name).rows;
      const Lock lock;
      const Handle group = openGroup(tableGroup_, name), members = openGroup(group, "columns");
      std::vector<Column> columns;
      for (const std::string& column : membersOf(members))
        columns.push_back(Dataset(members, column, rows).column());
      if (columns.empty()) throw Error(fmt::format("table {} has no columns", name));
      description.tables.push_back(
          {name, Schema(textAttribute(group, "type"), std::move(columns),
                        {.oneRow = numberAttribute(group, "one_row") != 0})});
    }
    return description;
  });
}

void FileReader::select(const std::vector<StoredTable>& tables, const std::string& first) {
  std::size_t datasets = headers_.size();
  for (const StoredTable& table : tables) {
    if (const auto difference = namingFile([&] { return selectTable(table); }))
      refuseAsUnlike(first, *difference);
    datasets += 1 + table.schema.columns().size();
  }
  const Lock lock;
  namingFile([&] { limitMetadataCache(file_, datasets); });
}

std::optional<std::string> FileReader::selectTable(const StoredTable& wanted) {
  if (const Lock lock; !hasMember(tableGroup_, wanted.name))
    return "it has no table " + wanted.name;
  Table& table = tables_.emplace_back(openTable(wanted.name));
  const Lock lock;
  const Handle members = openGroup(tableGroup_, wanted.name + "/columns");
  for (const Column& column : wanted.schema.columns()) {
    if (!hasMember(members, column.name))
      return fmt::format("table {} has no column {}", wanted.name, column.name);
    Dataset dataset(members, column.name, table.rows);
    if (const Column found = dataset.column();
        found.type != column.type || found.notes.unit != column.notes.unit) {
      return fmt::format("column {} of table {} is {}, not {}", column.name, wanted.name,
                         typeAndUnit(found), typeAndUnit(column));
    }
    dataset.name = fmt::format("tables/{}/columns/{}", wanted.name, column.name);
    table.columns.emplace_back(std::move(dataset), options_);
  }
  return std::nullopt;
}

void FileReader::checkHasNoMore(const std::vector<StoredTable>& tables,
                                const std::string& first) const {
  for (const StoredTable& own : describe().tables) {
    const auto selected = std::ranges::find(tables, own.name, &StoredTable::name);
    if (selected == tables.end()) refuseAsUnlike(first, "it also has the table " + own.name);
    if (own.schema.name() != selected->schema.name()) {
      refuseAsUnlike(first, fmt::format("table {} has the type '{}', not '{}'", own.name,
                                        own.schema.name(), selected->schema.name()));
    }
    for (const Column& column : own.schema.columns()) {
      if (selected->schema.find(column.name) == nullptr)
        refuseAsUnlike(first,
                       fmt::format("table {} also has the column {}", own.name, column.name));
    }
  }
}

void FileReader::refuseAsUnlike(const std::string& first, const std::string& difference) const {
  throw Error(
      fmt::format("{} has other tables, columns or units than {}: {}", path_, first, difference));
}

int FileReader::compression() const {
  int level = headers_[0].storage().gzipLevel;
  for (const Table& table : tables_) {
    for (const DatasetReader& column : table.columns)
      level = std::max(level, column.storage().gzipLevel);
  }
  return level;
}

int FileReader::eventsInAChunk() const {
  double events = 1, mostBytes = 0;
  for (const Table& table : tables_) {
    const auto rows = static_cast<double>(table.rows);
    double bytes = 0, chunkRows = 0;
    for (const DatasetReader& column : table.columns) {
      if (!column.storage().filtered) continue;
      bytes += rows * widthOf(column.dataset().type);
      chunkRows = std::max(chunkRows, static_cast<double>(column.storage().chunkSize));
    }
    if (bytes <= mostBytes) continue;
    mostBytes = bytes;
    events = std::min(chunkRows / rows, 1.0) * static_cast<double>(size_);
  }
  return static_cast<int>(std::clamp<double>(events, 1, INT_MAX));
}

void FileReader::checkUnchanged() const {
  namingFile([this] { headers_[0].file().stamp().check(); });
}

void FileReader::readHeaders(std::int64_t first, std::int64_t count, Headers& headers,
                             std::size_t at) const {
  namingFile([&] {
    PostponedReads postponed;
    readAs(headers_[0], first, std::span(headers.numbers).subspan(at, count), postponed);
    readAs(headers_[1], first, std::span(headers.runs).subspan(at, count), postponed);
    readAs(headers_[2], first, std::span(headers.weights).subspan(at, count), postponed);
    const std::span blocks = std::span(headers.blocks).subspan(at, count);
    if (headers_.size() > 3) {
      readAs(headers_[3], first, blocks, postponed);
    } else {
      std::ranges::fill(blocks, 0);
    }
    postponed.finish();
  });
}

void FileReader::readOffsets(std::size_t table, std::int64_t first,
                             std::span<std::int64_t> offsets) const {
  namingFile([&] {
    const Table& stored = tables_[table];
    PostponedReads postponed;
    readAs(*stored.offsets, first, offsets, postponed);
    postponed.finish();
    for (std::size_t event = 0; event + 1 < offsets.size(); ++event) {
      const std::int64_t from = offsets[event], to = offsets[event + 1];
      if (from >= 0 && from <= to && to <= stored.rows && to - from <= limits::eventRows) continue;
      throw Error(
          fmt::format("table {} gives the event at position {} the rows {} to {}, of {}; the limit "
                      "for an event is {}",
                      stored.name, first + event, from, to, stored.rows, limits::eventRows));
    }
  });
}

void FileReader::readRows(std::size_t table, std::int64_t firstRow, std::int64_t rows,
                          std::span<void* const> columns) const {
  const std::deque<DatasetReader>& readers = tables_[table].columns;
  namingFile([&] {
    PostponedReads postponed;
    for (std::size_t column = 0; column < readers.size(); ++column)
      readers[column].read(firstRow, rows, columns[column], postponed);
    postponed.finish();
  });
  // A file may hold any byte where C++ allows a bool only 0 and 1.
  for (std::size_t column = 0; column < readers.size(); ++column) {
    if (readers[column].dataset().type != ColumnType::Bool) continue;
    for (std::uint8_t& flag : std::span(static_cast<std::uint8_t*>(columns[column]), rows))
      flag = std::min<std::uint8_t>(flag, 1);
  }
}

}  // namespace convoy::hdf5
