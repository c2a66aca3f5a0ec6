/// What an HDF5 file holds, as it lies in memory.
#pragma once

#include <algorithm>
#include <cstddef>

#include <convoy/schema.hpp>

namespace convoy::hdf5 {

struct StoredTable {
  std::string name;
  Schema schema;

  bool operator==(const StoredTable& other) const {
    const auto unit = [](const Column& column) { return column.notes.unit; };
    return name == other.name && schema == other.schema &&
           std::ranges::equal(schema.columns(), other.schema.columns(), {}, unit, unit);
  }
};

/// All that a file says besides its events.
struct Description {
  std::vector<StoredTable> tables;
  std::string config;
  int compression = 0;
};

/// Consecutive events.
struct Events {
  struct Table {
    std::vector<std::int64_t> offsets{0};  ///< Of each event's first row here, and then the end.
    /// A column's bytes. There may be more than the offsets cover.
    std::vector<std::vector<std::byte>> columns;
  };

  explicit Events(const Description& description) : tables(description.tables.size()) {
    for (std::size_t i = 0; i < tables.size(); ++i)
      tables[i].columns.resize(description.tables[i].schema.columns().size());
  }

  std::vector<std::int64_t> numbers, runs;
  std::vector<double> weights;
  std::vector<Table> tables;
};

/// About how much is written at a time.
inline constexpr std::int64_t blockBytes = 4 << 20;

}  // namespace convoy::hdf5
