/// The two ends of a job whose pieces a program hands to other processes. Those need to see the
/// source's files, but not the folder of the outputs.
#pragma once

#include "pieces/piece_runner.hpp"

namespace convoy::detail {

/// What a worker has to be told to run one piece.
struct Order {
  Piece piece;
  std::int64_t first = 0;         ///< The first event that no commit has.
  std::string version;            ///< Of the piece's file, when the pieces were planned.
  std::uint64_t keysAndCode = 0;  ///< A worker's own digest would depend on where its files lie.

  std::string toText() const;
  static Order fromText(const std::string& text);
};

/// What goes back.
struct PieceResult {
  Report report;
  std::map<std::string, std::string> files{};  ///< The contents of each, by its name in a commit.
};

/// What `JobSetup::executor` gets.
struct Handout {
  const JobRunner& job;
  std::vector<std::string> orders{};  ///< In input order.
  /// To be called once for each of those, in any order. Throws `Error` if the job has to end.
  std::function<void(std::size_t order, const PieceResult&)> commit{};
};

/// Runs whichever pieces of a job it is given. It sets the job up once, and again only if a source
/// that cannot go back is to.
class PieceWorker {
 public:
  explicit PieceWorker(JobSetup& setup) : setup_(setup), open_(std::in_place, setup) {}

  /// `folder` is an empty one. After an exception, the worker is of no more use.
  PieceResult run(const Order& order, const std::filesystem::path& folder);
  /// Ends the modules other than the sinks.
  void end() const { open_.value().job.endShared(); }

 private:
  struct OpenJob {
    explicit OpenJob(JobSetup& setup);

    JobRunner job;
    PlannedInputs inputs = job.plannedInputs();
    PieceRunner runner{job, inputs};
  };

  JobSetup& setup_;
  std::optional<OpenJob> open_;
};

}  // namespace convoy::detail
