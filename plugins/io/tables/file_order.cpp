#include "io/tables/file_order.hpp"

#include <fmt/format.h>

#include "io/tables/conversion.hpp"

namespace convoy::io {

namespace {

std::optional<std::int64_t> numberOfEvent(const File& file, std::int64_t event) {
  const Branch* branch = file.findBranch(eventBranch);
  if (file.events == 0 || !isReadableScalar(branch)) return std::nullopt;
  const auto reader = file.read({branch}, nullptr);
  std::int64_t number = 0;
  BranchInStretch{file, *branch, *reader->take(event, event + 1, event + 1), 0}.readScalarsAs(
      ColumnType::Int64, event, 1, &number);
  return number;
}

bool shareGroup(const File& earlier, const File& later) {
  if (earlier.metadata.storesOnes(earlier.events) && later.metadata.storesOnes(later.events))
    return false;
  const std::optional<std::int64_t> first = numberOfEvent(later, 0);
  return first && first == numberOfEvent(earlier, earlier.events - 1);
}

}  // namespace

void requireGroupsWhole(std::span<const Coverage::Cuts> cuts,
                        const std::function<std::shared_ptr<const File>(std::size_t)>& open) {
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

}  // namespace convoy::io
