/// A dataset of an input file, and how its values are stored.
#pragma once

#include <convoy/error.hpp>

#include "hdf5/library.hpp"

namespace convoy::hdf5 {

/// An open dataset that is a flat list of numbers.
struct Dataset {
  struct OfAnotherKind : Error {
    using Error::Error;
  };

  /// Needs the `Lock`. Throws an `Error` if the dataset has not the size that is `expected`.
  Dataset(hid_t file, std::string path, std::optional<std::int64_t> expected);

  std::size_t bytesOf(std::int64_t values) const { return values * widthOf(type); }

  std::string path;
  Handle handle;
  ColumnType type;
  std::int64_t size;
};

/// What a reader has to know to get at a dataset's values.
struct Storage {
  /// Needs the `Lock`.
  explicit Storage(const Dataset& dataset);

  /// Whether a chunk has to be read whole for any of its values.
  bool isFiltered() const { return filters > 0; }
  /// Whether its chunks hold anything but their values and a checksum.
  bool isPacked() const { return filters > (hasChecksums ? 1 : 0); }

  /// Whether the values can be read without the library: they are in this machine's format, and
  /// have passed through no filters but those of filters.hpp, in its order.
  bool direct = false;
  std::int64_t chunkSize = 0;  ///< In values, or 0 if there are no chunks.
  std::int64_t address = 0;    ///< Of the values, if they are `direct` and not in chunks.
  int filters = 0;
  bool shuffled = false;
  bool hasChecksums = false;
  int gzipLevel = 0;
  std::optional<std::string> missingFilter;  ///< The name of one that the library lacks.
};

}  // namespace convoy::hdf5
