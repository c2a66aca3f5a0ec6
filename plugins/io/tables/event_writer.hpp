#pragma once

#include <convoy/services/coverage.hpp>

#include "io/tables/file.hpp"

namespace convoy::io {

/// Writes events and their metadata in any format. Every failure is an `Error` that names the file.
class EventWriter {
 public:
  /// `workers` may be null.
  EventWriter(const Format& format, const std::string& path, Metadata metadata,
              WorkerPool* workers);

  /// The branches are in the order of `nameBranches`.
  void append(std::int64_t events, std::span<const BranchView> branches);
  /// Of the events that have been appended.
  SampleTotals totals() const { return weights_.rounded(); }
  /// `sample` is what the events were taken from, if that is known.
  void close(const Coverage& coverage);

 private:
  std::string errorLead_;
  Metadata metadata_;
  std::unique_ptr<FileWriter> file_;
  WeightSums weights_;
};

}  // namespace convoy::io
