#pragma once

#include "io/tables/catalog.hpp"

namespace convoy::io {

/// What a job reads of a source's `Catalog`.
struct Selection {
  struct Table {
    /// `inUse` has some of the table's columns, or is its own schema for a reader of all that there
    /// are. Throws `Error` if there is nothing to read, or if such a reader would lose numbers.
    Table(const Catalog& catalog, const MappedTable& mapped, const Schema& inUse);

    const MappedTable* mapped;
    bool isWhole;
    std::vector<int> columns;  ///< Those in use, by their places in the table.
    /// All columns, in the order in which they may be the *leader*, whose lengths are the table's
    /// rows. It is the first that a file has, so the rows do not depend on the columns in use.
    std::vector<int> leaders;
    /// Columns that have to agree with the leader, although none is in use. There are some if the
    /// names suggest several collections, and do not tell which of them is meant.
    std::vector<int> witnesses;
  };

  std::array<const Branch*, headerCount> headers{};  ///< Null for one that is not read.
  std::optional<int> weightElement;                  ///< Which of a list of weights is the event's.
  std::vector<Table> tables;
};

}  // namespace convoy::io
