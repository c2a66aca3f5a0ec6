#include "pieces/piece_runner.hpp"

#include <fmt/format.h>
#include <utility>

namespace convoy::detail {

bool PieceRunner::canReach(const Piece& piece, std::int64_t first) const {
  return dynamic_cast<const CoveringSource*>(&job_.source()) != nullptr ||
         std::pair(std::pair(piece.part, piece.slice), first) >= std::pair(open_, position_);
}

Report PieceRunner::run(const Piece& piece, std::int64_t first, std::int64_t events,
                        const std::filesystem::path& folder,
                        const std::function<void(const Progress&)>& progress) {
  if (std::exchange(open_, {piece.part, piece.slice}) != open_ || first < position_) {
    inputs_.checkPart(piece.part);
    piece.slices > 1
        ? static_cast<BatchSource&>(job_.source()).openSlice(piece.part, piece.slice, piece.slices)
        : job_.source().openPart(piece.part);
    position_ = 0;
  }
  const std::string slice = piece.slices > 1 ? fmt::format("{}/{}", piece.slice, piece.slices) : "";
  JobRunner::PieceRun run{{position_, first}, fmt::format(" --part {}", piece.part), progress};
  if (first + events != Piece::untilItEnds) run.range.count = events;
  run.beginsInput = piece.part == 0 && piece.slice == 0 && first == 0;
  if (!slice.empty()) run.flags += " --slice " + slice;
  Report report;
  try {
    report = job_.runPiece(run, folder);
  } catch (const Error& error) {
    throw Error(fmt::format("in {}{}: {}", slice.empty() ? "" : "slice " + slice + " of ",
                            inputs_.describePart(piece.part), error.what()));
  }
  inputs_.checkPart(piece.part);
  position_ = first + report.read;
  if (job_.setup().pieceEnded) job_.setup().pieceEnded(folder);
  return report;
}

}  // namespace convoy::detail
