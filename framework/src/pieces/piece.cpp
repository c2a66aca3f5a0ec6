#include "pieces/piece.hpp"

#include <algorithm>
#include <cmath>
#include <fmt/format.h>
#include <sstream>

#include "config/problems.hpp"

namespace convoy::detail {

namespace {

constexpr std::int64_t mostPieces = 10'000'000;

/// A piece for each part, of the events that skip_events and max_events leave.
std::vector<Piece> selectEvents(const std::vector<std::optional<std::int64_t>>& parts,
                                const JobOptions& options) {
  std::int64_t skip = *options.skipEvents;
  std::int64_t wanted = options.maxEvents->value_or(Piece::untilItEnds);
  const bool alone = parts.size() == 1 || *options.part;
  std::vector<Piece> pieces;
  for (int part = 0; part < std::ssize(parts) && wanted > 0; ++part) {
    if (options.part->value_or(part) != part) continue;
    if (!parts[part] && !alone && (*options.skipEvents > 0 || *options.maxEvents)) {
      throw ConfigError(
          "skip_events and max_events cannot be used with shard, mpi or resume on several files "
          "whose lengths are unknown");
    }
    const std::int64_t size = parts[part].value_or(Piece::untilItEnds);
    const std::int64_t first = std::min(skip, size);
    const std::int64_t count = std::min(wanted, size - first);
    if (count > 0) pieces.push_back({part, first, first + count});
    skip -= first;
    if (*options.maxEvents) wanted -= count;
  }
  return pieces;
}

}  // namespace

std::vector<Piece> cutInput(const std::vector<std::optional<std::int64_t>>& parts,
                            const JobOptions& options) {
  options.checkPart(parts.size());
  const std::vector<Piece> whole = selectEvents(parts, options);
  double total = 0;
  for (const Piece& piece : whole)
    total += parts[piece.part] ? static_cast<double>(piece.end - piece.first) : 0;
  // A thousand events become 10 pieces, and a billion 1,000. Shards want several each.
  const JobOptions::Shard shard = options.shard.value();
  const double count = std::max(std::cbrt(total), shard.count > 1 ? 8.0 * shard.count : 1);
  const std::int64_t each = options.pieceEvents->value_or(
      static_cast<std::int64_t>(std::max(std::ceil(total / count), 1.0)));
  if (total / static_cast<double>(each) > mostPieces)
    throw ConfigError(
        fmt::format("more than {} pieces, which is the limit; raise piece_events", mostPieces));

  std::vector<Piece> pieces;
  for (Piece rest : whole) {
    for (; parts[rest.part] && rest.end - rest.first > each; rest.first += each)
      pieces.push_back({rest.part, rest.first, rest.first + each});
    pieces.push_back(rest);
  }
  const auto boundary = [&](std::int64_t index) {
    return pieces.begin() + (std::ssize(pieces) * index + shard.count - 1) / shard.count;
  };
  return {boundary(shard.index), boundary(shard.index + 1)};
}

std::string formatPieces(const std::vector<Piece>& pieces) {
  std::string text;
  for (const Piece& piece : pieces)
    text += fmt::format("piece {} {} {}\n", piece.part, piece.first, piece.end);
  return text;
}

std::vector<Piece> parsePieces(const std::string& text) {
  std::vector<Piece> pieces;
  std::istringstream lines(text);
  std::string word;
  for (Piece piece; lines >> word >> piece.part >> piece.first >> piece.end;)
    pieces.push_back(piece);
  return pieces;
}

}  // namespace convoy::detail
