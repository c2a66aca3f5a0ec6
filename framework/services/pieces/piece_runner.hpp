#pragma once

#include "job/job_runner.hpp"
#include "pieces/piece.hpp"

namespace convoy::detail {

/// Leads the source of a job to one piece after another, and runs its events.
class PieceRunner {
 public:
  PieceRunner(JobRunner& job, const PlannedInputs& inputs) : job_(job), inputs_(inputs) {}

  /// Most sources can only go forward.
  bool canReach(const Piece& piece, std::int64_t first) const;
  /// Runs `events` events of the piece from `first` on. The outputs go to `folder`. An `Error`
  /// names the part of the input.
  Report run(const Piece& piece, std::int64_t first, std::int64_t events,
             const std::filesystem::path& folder,
             const std::function<void(const Progress&)>& progress);

 private:
  JobRunner& job_;
  const PlannedInputs& inputs_;
  std::pair<int, int> open_{-1, 0};  ///< The part and the slice that the source has open.
  std::int64_t position_ = 0;        ///< Of the source, in those.
};

}  // namespace convoy::detail
