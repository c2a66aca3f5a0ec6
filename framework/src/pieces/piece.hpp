/// The one way in which an input is divided, for shards, for MPI ranks and for resuming.
#pragma once

#include "config/job_options.hpp"

namespace convoy::detail {

/// The events from `first` up to `end` of one part of the input.
struct Piece {
  static constexpr std::int64_t untilItEnds = INT64_MAX;

  int part = 0;
  std::int64_t first = 0;
  std::int64_t end = untilItEnds;

  bool operator==(const Piece&) const = default;
};

/// The job's pieces, in input order. They depend on the input and the options, and never on the
/// number of ranks. `parts` is what the source says. Throws `ConfigError` if the options do not
/// fit.
std::vector<Piece> cutInput(const std::vector<std::optional<std::int64_t>>& parts,
                            const JobOptions& options);

std::string formatPieces(const std::vector<Piece>& pieces);
std::vector<Piece> parsePieces(const std::string& text);

}  // namespace convoy::detail
