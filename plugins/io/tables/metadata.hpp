#pragma once

#include <optional>

#include "io/tables/branch.hpp"
#include "io/tables/sample_of_files.hpp"

namespace convoy::io {

/// What Convoy's writers store beside the events. A file of another program has none, and stands
/// for itself.
struct Metadata {
  static constexpr int formatVersion = 1;

  bool isConvoys = false;
  std::vector<MappedTable> tables;
  std::string config;
  std::string coverage;  ///< As text. Releases before 0.4 wrote none.
  std::string shards;    ///< Those wrote this instead; see `StoredConfig`.
  std::string container, compression;
  /// Of the file's own events. Only a file that another program has written can lack them.
  std::optional<SampleTotals> kept = SampleTotals();
  std::optional<SampleTotals> sample = SampleTotals();

  // These are never written.

  std::string tree;  ///< Which of the file's events these are, if it can have several lists.
  /// Those of `genWeight` before any cut, if another program has left them in the file. The number
  /// of events is -1 if it has not left that, and a sum is NaN.
  std::optional<SampleTotals> generatorTotals;

  /// Null if the writer has stored none of that name.
  const MappedTable* findTable(const std::string& name) const;
  std::optional<StoredSample> storedSample() const;
  /// Whether the file's `events` were all written with the weight 1.
  bool storesOnes(std::int64_t events) const;

  // ROOT and Parquet files hold it as JSON, whose keys are in docs/root-and-parquet.md.

  std::string toJson() const;
  /// The other arguments are what the file holds. Throws if the text is damaged, or of a later
  /// format.
  static Metadata fromJson(const std::string& text, std::span<const Branch> branches,
                           std::int64_t events);
};

}  // namespace convoy::io
