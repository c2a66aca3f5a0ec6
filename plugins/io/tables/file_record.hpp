#pragma once

#include <convoy/services/coverage.hpp>

#include "io/tables/file.hpp"
#include "io/tables/origins.hpp"

namespace convoy::io {

/// What a file says of the events that it stands for. It outlives the file.
struct FileRecord {
  /// Reads a few of the file's bytes. Throws `Error` if its record is damaged.
  explicit FileRecord(const File& file);

  /// That of a job which has read the events from `first` up to `end`, but for the totals, which
  /// `SampleOfFiles` works out.
  Coverage coverReading(std::int64_t first, std::int64_t end) const;
  /// Of all its events. It is its own origin if it knows of no other.
  Origins origins() const;

  std::string name;
  std::int64_t events;
  std::uint64_t digest;
  /// For a file without one, what can be told all the same. It then has no job.
  Coverage coverage;
  std::optional<StoredSample> sample;
};

/// Empty if the file does not say where its events come from.
Origins originsOf(const File& file);

/// Throws an `Error` that names a key, if the files' jobs differ in one that matters.
void requireSameKeys(const File& one, const File& other);

}  // namespace convoy::io
