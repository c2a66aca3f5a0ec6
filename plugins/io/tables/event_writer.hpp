#pragma once

#include <convoy/batch.hpp>

#include "io/tables/metadata.hpp"

namespace convoy::io {

/// What a plugin knows of its file format.
struct Format {
  /// Opens a file that a writer of this format has written.
  std::shared_ptr<const File> (*open)(const std::string& path);
  /// `metadata` has the container and the compression.
  std::unique_ptr<FileWriter> (*create)(const std::string& path,
                                        const std::vector<FileWriter::NewBranch>& branches,
                                        const Metadata& metadata, int threads);
};

/// One branch of consecutive events, which lies elsewhere.
struct BranchView {
  Offsets offsets;  ///< Empty for a scalar.
  const void* values;
};

/// Gathers events into clusters, and writes those. Every failure is an `Error` that names the file.
class EventWriter {
 public:
  EventWriter(const Format& format, const std::string& path, Metadata metadata, int threads);

  /// The branches are in the order of `nameBranches`.
  void append(std::int64_t events, std::span<const BranchView> branches);
  /// Of the events that have been appended.
  SampleTotals totals() const { return weights_.rounded(); }
  void close(const std::optional<SampleTotals>& sample);

 private:
  void flush();

  std::string errorLead_;
  Metadata metadata_;
  std::vector<FileWriter::NewBranch> branches_;
  std::unique_ptr<FileWriter> file_;
  std::vector<Values> cluster_;
  std::int64_t clusterEvents_ = 0;
  detail::WeightSums weights_;
};

}  // namespace convoy::io
