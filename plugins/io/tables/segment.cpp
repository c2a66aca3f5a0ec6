#include "io/tables/segment.hpp"

#include <algorithm>
#include <cstring>
#include <fmt/format.h>
#include <numeric>

#include "io/tables/conversion.hpp"

namespace convoy::io {

namespace {

void fillWith(const MissingValues::Constant& constant, ColumnType type, std::int64_t count,
              void* values) {
  visit(type, [&]<class T>(T value) {
    std::memcpy(&value, constant.data(), sizeof value);
    std::fill_n(static_cast<T*>(values), count, value);
  });
}

}  // namespace

bool Segment::readHeader(Header header, const Selection& selection, std::int64_t from,
                         std::int64_t events, ColumnType type, void* values) const {
  const auto& [branch, constant] = binding->headers.at(header);
  if (constant) {
    alignas(double) MissingValues::Constant given = *constant, converted{};
    if (convert(selection.headers.at(header)->type, given.data(), 1, type, converted.data()))
      throw Error(fmt::format("'missing' gives branch '{}' a value that is not an int64",
                              selection.headers.at(header)->name));
    fillWith(converted, type, events, values);
  } else if (branch != Binding::absent) {
    const BranchInStretch source{*binding->file, *binding->branches[branch], *stretch,
                                 static_cast<std::size_t>(branch)};
    if (header == weightAt && selection.weightElement) {
      source.readElements(*selection.weightElement, from,
                          {static_cast<double*>(values), static_cast<std::size_t>(events)});
    } else {
      source.readScalarsAs(type, from, events, values);
    }
  }
  return constant || branch != Binding::absent;
}

void Segment::readOffsets(const Selection& selection, std::size_t table, std::int64_t from,
                          std::span<std::int64_t> offsets) const {
  const MappedTable& mapped = *selection.tables[table].mapped;
  const Binding::Table& bound = binding->tables[table];
  if (bound.leader != Binding::absent) {
    stretch->readOffsets(bound.leader, from, offsets);
  } else if (mapped.schema.notes().oneRow) {
    std::iota(offsets.begin(), offsets.end(), offsets[0]);
  } else {
    std::ranges::fill(offsets, offsets[0]);
  }
  for (const int follower : bound.followers)
    checkFollower(mapped, bound.leader, follower, from, offsets);
}

void Segment::checkFollower(const MappedTable& table, int leader, int follower, std::int64_t from,
                            Offsets offsets) const {
  const Branch &first = *binding->branches[leader], &other = *binding->branches[follower];
  // Lists of one counter differ only in a damaged file, which must not make the table overflow.
  if (other.hasLengthsOf(first) &&
      stretch->countValues(follower, from, std::ssize(offsets) - 1) == offsets.back() - offsets[0])
    return;
  thread_local std::vector<std::int64_t> others;
  others.resize(offsets.size());
  others[0] = offsets[0];
  stretch->readOffsets(follower, from, others);
  if (std::ranges::equal(offsets, others)) return;
  const auto [own, theirs] = std::ranges::mismatch(offsets, others);
  const bool isGuess = table.origin == MappedTable::Origin::Names && !other.hasLengthsOf(first);
  throw Error(fmt::format(
      "table {} of {} has columns of different lengths: the event at position {} has {} values in "
      "branch '{}', and {} in '{}'{}",
      table.name, binding->file->name, from + (own - offsets.begin()) - 1, *own - own[-1],
      first.name, *theirs - theirs[-1], other.name,
      isGuess ? fmt::format(". Give each kind of row a table of its own with the source's key "
                            "'tables', as in tables = {{mine = {{value = \"{}\"}}}}",
                            other.name)
              : ""));
}

void Segment::readRows(std::size_t table, std::int64_t from, Offsets offsets,
                       const AnyTable::View& view) const {
  const std::int64_t events = std::ssize(offsets) - 1, rows = offsets.back() - offsets[0];
  std::vector<Stretch::Target> unconverted;
  for (int column = 0; const auto& [branch, constant] : binding->tables[table].columns) {
    const ColumnType type = view.schema().columns()[column].type;
    void* values = static_cast<std::byte*>(view.data(column++)) + offsets[0] * widthOf(type);
    const auto place = static_cast<std::size_t>(branch);
    if (constant) {
      fillWith(*constant, type, rows, values);
    } else if (const Branch& own = *binding->branches[place]; own.type == type) {
      unconverted.push_back({place, values});
    } else {
      BranchInStretch{*binding->file, own, *stretch, place}.readAs(type, from, events, rows,
                                                                   values);
    }
  }
  stretch->readValues(unconverted, from, events);
}

}  // namespace convoy::io
