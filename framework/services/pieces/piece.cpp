#include "pieces/piece.hpp"

#include <algorithm>
#include <cmath>
#include <fmt/format.h>
#include <numeric>
#include <sstream>

#include <convoy/batch.hpp>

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
          "skip_events and max_events cannot be used with shard, mpi, resume or an executor on "
          "several files "
          "whose lengths are unknown");
    }
    const std::int64_t size = parts[part].value_or(Piece::untilItEnds);
    const std::int64_t first = std::min(skip, size);
    const std::int64_t count = std::min(wanted, size - first);
    if (count > 0) pieces.push_back({part, first, first + count});
    // A skim with no events still counts in the sample's totals, and so has to be read.
    if (size == 0 && skip == 0) pieces.push_back({part});
    skip -= first;
    if (*options.maxEvents) wanted -= count;
  }
  return pieces;
}

/// For each of `whole`, about how many events it has if it can be cut, and otherwise 0.
std::vector<std::int64_t> sizesToCut(const std::vector<Piece>& whole,
                                     const std::vector<std::optional<std::int64_t>>& parts,
                                     const Source& source, bool allowSlices) {
  // An estimate reads from its file, and so many files are pieces enough.
  constexpr std::size_t mostEstimates = 1000;
  const auto* divisible = allowSlices && whole.size() <= mostEstimates
                              ? dynamic_cast<const BatchSource*>(&source)
                              : nullptr;
  std::vector<std::int64_t> sizes;
  sizes.reserve(whole.size());
  for (const Piece& piece : whole) {
    if (parts[piece.part]) {
      sizes.push_back(std::min(piece.end - piece.first, *parts[piece.part]));
    } else {
      sizes.push_back(divisible != nullptr ? divisible->estimateEvents(piece.part).value_or(0) : 0);
    }
  }
  return sizes;
}

}  // namespace

std::vector<Piece> cutInput(const Source& source, const JobOptions& options, bool allowSlices) {
  const std::vector<std::optional<std::int64_t>> parts = source.parts();
  options.checkPart(parts.size());
  // A slice does not know the positions of its events, by which these two keys choose.
  allowSlices &= *options.skipEvents == 0 && !*options.maxEvents;
  const std::vector<Piece> whole = selectEvents(parts, options);
  const std::vector<std::int64_t> sizes = sizesToCut(whole, parts, source, allowSlices);
  const double total = std::accumulate(sizes.begin(), sizes.end(), 0.0);
  // A thousand events become 10 pieces, and a billion 1,000. Shards want several each.
  const JobOptions::Share shard = options.shard.value();
  const double count = std::max(std::cbrt(total), shard.count > 1 ? 8.0 * shard.count : 1);
  const std::int64_t each = options.pieceEvents->value_or(
      static_cast<std::int64_t>(std::max(std::ceil(total / count), 1.0)));
  if (total / static_cast<double>(each) > mostPieces)
    throw ConfigError(
        fmt::format("more than {} pieces, which is the limit; raise piece_events", mostPieces));

  std::vector<Piece> pieces;
  for (std::size_t index = 0; index < whole.size(); ++index) {
    Piece rest = whole[index];
    if (parts[rest.part].value_or(0) > 0) {
      for (; rest.end - rest.first > each; rest.first += each)
        pieces.push_back({rest.part, rest.first, rest.first + each});
    } else if (sizes[index] > each) {
      rest.slices = static_cast<int>((sizes[index] - 1) / each + 1);
    }
    for (; rest.slice < rest.slices; ++rest.slice) pieces.push_back(rest);
  }
  const auto boundary = [&](std::int64_t index) {
    return pieces.begin() + (std::ssize(pieces) * index + shard.count - 1) / shard.count;
  };
  return {boundary(shard.index), boundary(shard.index + 1)};
}

std::string formatPieces(const std::vector<Piece>& pieces) {
  std::string text;
  for (const Piece& piece : pieces) {
    text += piece.slices > 1
                ? fmt::format("slice {} {} {}\n", piece.part, piece.slice, piece.slices)
                : fmt::format("piece {} {} {}\n", piece.part, piece.first, piece.end);
  }
  return text;
}

std::vector<Piece> parsePieces(const std::string& text) {
  std::vector<Piece> pieces;
  std::istringstream lines(text);
  std::string word;
  while (lines >> word) {
    Piece& piece = pieces.emplace_back();
    lines >> piece.part;
    word == "slice" ? lines >> piece.slice >> piece.slices : lines >> piece.first >> piece.end;
  }
  return pieces;
}

}  // namespace convoy::detail
