#pragma once

#include "io/tables/sample_of_files.hpp"
#include "io/tables/tables.hpp"

namespace convoy::io {

/// What Convoy's writers store beside the events, as JSON. docs/root-and-parquet.md has its keys.
struct Metadata {
  static constexpr int formatVersion = 1;

  std::vector<MappedTable> tables;
  std::string config;
  std::string shards;  ///< See `Provenance`.
  std::string container, compression;
  SampleTotals kept;  ///< Of the file's own events.
  std::optional<SampleTotals> sample;

  std::string toJson() const;
  /// For a file of another program, it has no tables, and the file stands for itself. Throws if the
  /// text is damaged, or of a later format.
  static Metadata of(const File& file);
  std::optional<StoredSample> storedSample() const;
};

}  // namespace convoy::io
