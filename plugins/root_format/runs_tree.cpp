#include "root_format/runs_tree.hpp"

#include <algorithm>
#include <cmath>

#include "io/tables/conversion.hpp"

namespace convoy::root_format {

namespace {

/// Older files end the name in '_'.
std::optional<double> sumOf(const EventsReader& runs, const std::string& name) {
  const auto branch = std::ranges::find_if(runs.branches(), [&](const io::Branch& each) {
    return (each.name == name || each.name == name + "_") && io::isReadableScalar(&each);
  });
  if (branch == runs.branches().end()) return std::nullopt;
  const io::ChunkFinder find = runs.chunksOf(static_cast<int>(branch - runs.branches().begin()));
  double sum = 0;
  io::Values stored;
  for (std::int64_t row = 0; row < runs.events();) {
    const io::Chunk chunk = find(row);
    chunk.unpack(stored);
    std::vector<double> values(chunk.end - chunk.first);
    io::convert(branch->type, stored.bytes.data(), std::ssize(values), ColumnType::Double,
                values.data());
    for (const double value : values) sum += value;
    row = chunk.end;
  }
  return sum;
}

}  // namespace

std::optional<SampleTotals> addRuns(const EventsReader& runs) {
  constexpr double mostEvents = 1e18;
  const std::optional<double> events = sumOf(runs, "genEventCount"),
                              sumW = sumOf(runs, "genEventSumw");
  if (!events && !sumW) return std::nullopt;
  if (!std::isfinite(sumW.value_or(0)) || !std::isless(std::abs(events.value_or(0)), mostEvents))
    throw Error("its tree 'Runs' is damaged");
  return {{std::llround(events.value_or(-1)), sumW.value_or(NAN),
           sumOf(runs, "genEventSumw2").value_or(NAN)}};
}

}  // namespace convoy::root_format
