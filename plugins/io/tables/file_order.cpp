#include "io/tables/file_order.hpp"

#include <algorithm>
#include <fmt/format.h>
#include <set>

#include "io/tables/conversion.hpp"

namespace convoy::io {

namespace {

/// Empty if the file does not number its events.
std::vector<std::int64_t> numbersOf(const File& file, std::int64_t first, std::int64_t end) {
  const Branch* branch = file.findBranch(eventBranch);
  if (file.events == 0 || !isReadableScalar(branch)) return {};
  const auto reader = file.read({branch}, nullptr);
  std::vector<std::int64_t> numbers(end - first);
  BranchInStretch{file, *branch, *reader->take(first, end, end), 0}.readScalarsAs(
      ColumnType::Int64, first, end - first, numbers.data());
  return numbers;
}

bool isWeighted(const File& file) { return !file.metadata.storesOnes(file.events); }

bool shareGroup(const File& earlier, const File& later) {
  if (!isWeighted(earlier) && !isWeighted(later)) return false;
  const std::vector<std::int64_t> first = numbersOf(later, 0, 1);
  return !first.empty() && first == numbersOf(earlier, earlier.events - 1, earlier.events);
}

bool hasGroups(const File& file) {
  constexpr std::int64_t step = 1 << 16;
  for (std::int64_t first = 0; isWeighted(file) && first < file.events; first += step) {
    const auto numbers = numbersOf(file, first, std::min(first + step + 1, file.events));
    if (std::ranges::adjacent_find(numbers) != numbers.end()) return true;
  }
  return false;
}

void requireNeighboursInOrder(std::span<const Coverage::Cuts> cuts, const OpenAtPlace& open) {
  std::map<std::uint64_t, std::size_t> byBegin;
  for (std::size_t place = 0; place < cuts.size(); ++place) {
    if (cuts[place].begin != 0) byBegin[cuts[place].begin] = place;
  }
  for (std::size_t place = 0; place < cuts.size(); ++place) {
    const auto next = byBegin.find(cuts[place].end);
    if (next == byBegin.end() || next->second == place + 1) continue;
    const std::shared_ptr<const File> earlier = open(place), later = open(next->second);
    if (!shareGroup(*earlier, *later)) continue;
    throw Error(fmt::format(
        "{} ends with the event number that {} begins with, and counter-events have to stay "
        "together. List the files in the order of their events, which a shell's * may not",
        earlier->name, later->name));
  }
}

// A result keeps only its first and its last group open for a merge. What fills a gap between its
// files could not complete a group that is parted there.
void requireNoGap(std::span<const Coverage::Cuts> cuts, const OpenAtPlace& open) {
  std::set<std::uint64_t> begins{0}, ends{0};
  for (const auto& [begin, end] : cuts) {
    begins.insert(begin);
    ends.insert(end);
  }
  for (std::size_t place = 1; place < cuts.size(); ++place) {
    if (begins.contains(cuts[place - 1].end) && ends.contains(cuts[place].begin)) continue;
    const std::shared_ptr<const File> earlier = open(place - 1), later = open(place);
    const bool mayMeet = cuts[place - 1].end != 0 && cuts[place].begin != 0;
    if (mayMeet && shareGroup(*earlier, *later)) continue;
    // The files at the gap may be too short to show a group.
    for (std::size_t each = 0; each < cuts.size(); ++each) {
      if (!hasGroups(*open(each))) continue;
      throw Error(fmt::format(
          "the input has counter-events, and lacks a range of events between {} and {}, which may "
          "part a group. List that range too, or run a job for each file and merge the histograms. "
          "If the range will never be added, use --force",
          earlier->name, later->name));
    }
    return;
  }
}

}  // namespace

void requireGroupsWhole(std::span<const Coverage::Cuts> cuts, const OpenAtPlace& open) {
  requireNeighboursInOrder(cuts, open);
  requireNoGap(cuts, open);
}

}  // namespace convoy::io
