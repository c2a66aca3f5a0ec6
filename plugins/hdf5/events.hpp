/// What an HDF5 file holds, as it lies in memory.
#pragma once

#include <span>

#include <convoy/schema.hpp>

namespace convoy::hdf5 {

struct StoredTable {
  std::string name;
  Schema schema;
};

/// All that a file says besides its events.
struct Description {
  std::vector<StoredTable> tables;
  std::string config;
  std::string shards;  ///< Of a file that `convoy merge` has joined; see `Provenance`.
};

/// A file lacks this dataset if all its events are in block 0.
inline constexpr const char* blockDataset = "events/luminosity_block";

/// The headers of consecutive events.
struct Headers {
  std::vector<std::int64_t> numbers, runs, blocks;
  std::vector<double> weights;

  void resize(std::size_t events) {
    numbers.resize(events);
    runs.resize(events);
    blocks.resize(events);
    weights.resize(events);
  }
};

/// A view of one table of consecutive events.
struct TableSlice {
  /// Of each event's first row, and then the end. Only their differences matter.
  std::span<const std::int64_t> offsets;
  std::vector<const void*> columns;  ///< Each points to the first row of the first event.
};

/// Consecutive events, with their tables in the order of the `Description`.
struct Events {
  Headers headers;
  std::vector<TableSlice> tables;
};

}  // namespace convoy::hdf5
