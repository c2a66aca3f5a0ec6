/// A dataset of an input file, and how its values are stored.
#pragma once

#include "hdf5/library.hpp"

namespace convoy::hdf5 {

/// An open dataset that is a flat list of numbers. Its functions need the `Lock`.
struct Dataset {
  /// Throws an `Error` if the dataset is of another kind, or has not the size that is `expected`.
  Dataset(hid_t group, std::string path, std::optional<std::int64_t> expected);

  /// The dataset as a column of a table, with its unit and title.
  Column column() const {
    return {name, type, {textAttribute(handle, "unit"), textAttribute(handle, "title")}};
  }

  std::string name;
  Handle handle;
  ColumnType type;
  std::int64_t size;
};

/// What a reader has to know to get at a dataset's values.
struct Storage {
  /// Needs the `Lock`.
  explicit Storage(const Dataset& dataset);

  /// Whether the values can be read without the library: they are in this machine's format, and
  /// have passed through no filter but deflate, with or without a shuffle before it.
  bool direct = false;
  std::int64_t chunkSize = 0;  ///< In values, or 0 if there are no chunks.
  std::uint64_t address = 0;   ///< Of the values, if they are `direct` and not in chunks.
  bool filtered = false;
  bool shuffled = false;
  int gzipLevel = 0;
  std::optional<std::string> missingFilter;  ///< The name of one that the library lacks.
};

}  // namespace convoy::hdf5
