#pragma once

#include "columnar/tables.hpp"
#include "stored/sample_of_files.hpp"

namespace convoy::columnar {

/// What Convoy's writers store beside the events, as JSON. docs/root-and-parquet.md has its keys.
struct Metadata {
  static constexpr int formatVersion = 1;

  std::vector<MappedTable> tables;
  std::string config;
  std::string shards;  ///< See `stored::Provenance`.
  std::string container, compression;
  SampleTotals kept;  ///< Of the file's own events.
  std::optional<SampleTotals> sample;

  std::string toJson() const;
  /// For a file of another program, it has no tables, and the file stands for itself. Throws if the
  /// text is damaged, or of a later format.
  static Metadata of(const File& file);
  std::optional<stored::StoredSample> storedSample() const;
};

}  // namespace convoy::columnar
