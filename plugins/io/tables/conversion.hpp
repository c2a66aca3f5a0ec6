/// Numbers of one type as those of another.
#pragma once

#include <optional>

#include "io/tables/file.hpp"

namespace convoy::io {

/// Whether every value of the type `from` either stays the same as a `to`, or is found out by
/// `convert`. That is so between integers, and from float to double.
bool mayConvert(ColumnType from, ColumnType to);

/// Stops at a value that would change as an integer or a bool, and returns its place.
std::optional<std::int64_t> convert(ColumnType from, const void* values, std::int64_t count,
                                    ColumnType to, void* converted);

/// A branch as one of a `Stretch`.
struct BranchInStretch {
  const File& file;
  const Branch& branch;
  const Stretch& stretch;
  std::size_t place;

  // These throw an `Error` that names the file, the branch and the event.

  /// Reads `count` values, which are all that those events have, as another type.
  void readAs(ColumnType type, std::int64_t from, std::int64_t events, std::int64_t count,
              void* values) const;
  /// The same for a branch that has to have one value in each event.
  void readScalarsAs(ColumnType type, std::int64_t from, std::int64_t events, void* values) const;
  /// Reads the same element of each event's list.
  void readElements(int element, std::int64_t from, std::span<double> values) const;
};

}  // namespace convoy::io
