#pragma once

#include "io/tables/binding.hpp"

namespace convoy::io {

/// Consecutive events of one file, which a source has claimed. Any thread may read them. `from` is
/// an event's place in the file, and `table` a place among those of the `Selection`.
struct Segment {
  std::shared_ptr<const Binding> binding;
  std::unique_ptr<const Stretch> stretch;
  std::int64_t first, end;

  /// Returns false, and sets no value, if the job does not read that header.
  template <class T>
  bool readHeader(Header header, const Selection& selection, std::int64_t from,
                  std::span<T> values) const {
    return readHeader(header, selection, from, std::ssize(values), columnTypeOf<T>(),
                      values.data());
  }
  /// As `Stretch::readOffsets`. Throws `Error` if the table's columns differ in their lengths.
  void readOffsets(const Selection& selection, std::size_t table, std::int64_t from,
                   std::span<std::int64_t> offsets) const;
  /// Fills the rows of `view` that those offsets give.
  void readRows(std::size_t table, std::int64_t from, Offsets offsets,
                const AnyTable::View& view) const;

 private:
  bool readHeader(Header header, const Selection& selection, std::int64_t from, std::int64_t events,
                  ColumnType type, void* values) const;
  void checkFollower(const MappedTable& table, int leader, int follower, std::int64_t from,
                     Offsets offsets) const;
};

}  // namespace convoy::io
