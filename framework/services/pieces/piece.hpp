/// The one way in which an input is divided, for shards, for MPI ranks and for resuming.
#pragma once

#include <convoy/module.hpp>

#include "config/job_options.hpp"

namespace convoy::detail {

/// The events from `first` up to `end` of one part of the input, or of one slice of a part.
struct Piece {
  static constexpr std::int64_t untilItEnds = INT64_MAX;

  int part = 0;
  std::int64_t first = 0;
  std::int64_t end = untilItEnds;
  int slice = 0;
  int slices = 1;

  bool operator==(const Piece&) const = default;
};

/// The job's pieces, in input order. They depend on the input and the options, and never on the
/// number of ranks. Throws `ConfigError` if the options do not fit.
std::vector<Piece> cutInput(const Source& source, const JobOptions& options, bool allowSlices);

std::string formatPieces(const std::vector<Piece>& pieces);
std::vector<Piece> parsePieces(const std::string& text);

}  // namespace convoy::detail
