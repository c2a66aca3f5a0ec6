#include "hdf5/file_writer.hpp"

#include <algorithm>
#include <filesystem>

#include <convoy/error.hpp>

namespace convoy::hdf5 {

template <class Action>
void FileWriter::guarded(const Action& action) {
  const Lock lock;
  try {
    action();
  } catch (const Error& error) {
    throw Error("cannot write " + path_ + ": " + error.what());
  }
}

FileWriter::FileWriter(std::string path, Description description)
    : path_(std::move(path)), description_(std::move(description)) {
  guarded([this] {
    // Only standard output can be either, since any other file is written under a new name.
    namespace fs = std::filesystem;
    if (fs::is_fifo(path_) || (fs::is_regular_file(path_) && !fs::is_empty(path_)))
      throw Error("HDF5 cannot go into a pipe, or be appended to a file; name a file of its own");
    const Handle options(H5Pcreate(H5P_FILE_CREATE));
    check(H5Pset_obj_track_times(options, false));
    file_ = Handle(H5Fcreate(path_.c_str(), H5F_ACC_TRUNC, options, H5P_DEFAULT));
    setAttribute(file_, "format", "convoy");
    setAttribute(file_, "format_version", formatVersion);
    setAttribute(file_, "convoy_version", CONVOY_VERSION);
    setAttribute(file_, "config", description_.config);

    const auto group = [this](hid_t parent, const std::string& name) -> hid_t {
      return groups_.emplace_back(makeGroup(parent, name));
    };
    const hid_t events = group(file_, "events");
    headers_.push_back({events, {"number", ColumnType::Int64}});
    headers_.push_back({events, {"run", ColumnType::Int64}});
    headers_.push_back({events, {"weight", ColumnType::Double}});
    const hid_t tables = group(file_, "tables");
    for (const StoredTable& stored : description_.tables) {
      const hid_t own = group(tables, stored.name);
      setAttribute(own, "type", stored.schema.name());
      const hid_t columns = group(own, "columns");
      Table& table = tables_.emplace_back(Table{{own, {"offsets", ColumnType::Int64}}});
      for (const Column& column : stored.schema.columns())
        table.columns.push_back({columns, column});
    }
  });
}

void FileWriter::append(const Events& events) {
  guarded([&] {
    const std::size_t count = events.numbers.size();
    append(headers_[0], events.numbers.data(), count);
    append(headers_[1], events.runs.data(), count);
    append(headers_[2], events.weights.data(), count);
    for (std::size_t index = 0; index < tables_.size(); ++index) {
      Table& table = tables_[index];
      const Events::Table& more = events.tables[index];
      std::vector<std::int64_t> offsets(more.offsets.begin() + (table.offsets.size > 0 ? 1 : 0),
                                        more.offsets.end());
      for (std::int64_t& offset : offsets) offset += table.rows;
      append(table.offsets, offsets.data(), offsets.size());
      for (std::size_t column = 0; column < table.columns.size(); ++column) {
        append(table.columns[column], more.columns[column].data(), more.offsets.back());
      }
      table.rows += more.offsets.back();
    }
  });
}

void FileWriter::append(Dataset& dataset, const void* values, hsize_t count) const {
  const Handle type = typeOf(dataset.column.type);
  if (dataset.handle < 0) {
    const hsize_t unlimited = H5S_UNLIMITED;
    const hsize_t chunk = std::clamp<hsize_t>(count, 1024, 65536);
    const Handle options(H5Pcreate(H5P_DATASET_CREATE));
    check(H5Pset_chunk(options, 1, &chunk));
    check(H5Pset_obj_track_times(options, false));
    if (description_.compression > 0) {
      check(H5Pset_shuffle(options));
      check(H5Pset_deflate(options, description_.compression));
    }
    dataset.handle = Handle(H5Dcreate2(dataset.group, dataset.column.name.c_str(), type,
                                       Handle(H5Screate_simple(1, &dataset.size, &unlimited)),
                                       H5P_DEFAULT, options, H5P_DEFAULT));
    const ColumnNotes& notes = dataset.column.notes;
    if (!notes.unit.empty()) setAttribute(dataset.handle, "unit", notes.unit);
    if (!notes.title.empty()) setAttribute(dataset.handle, "title", notes.title);
  }
  if (count == 0) return;
  dataset.size += count;
  check(H5Dset_extent(dataset.handle, &dataset.size));
  const Handle space(H5Dget_space(dataset.handle));
  const hsize_t first = dataset.size - count;
  check(H5Sselect_hyperslab(space, H5S_SELECT_SET, &first, nullptr, &count, nullptr));
  check(H5Dwrite(dataset.handle, type, Handle(H5Screate_simple(1, &count, nullptr)), space,
                 H5P_DEFAULT, values));
}

void FileWriter::close() {
  append(Events(description_));  // Makes the datasets if there were no events.
  guarded([this] {
    check(H5Fflush(file_, H5F_SCOPE_GLOBAL));
    tables_.clear();
    headers_.clear();
    groups_.clear();
    file_.close();
  });
}

}  // namespace convoy::hdf5
