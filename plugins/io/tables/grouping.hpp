/// How the branches of a file become tables. docs/root-and-parquet.md has the rules with examples.
#pragma once

#include "io/tables/branch.hpp"

namespace convoy::io {

/// What may stand between a table's name and a column's in the name of a branch.
inline constexpr std::string_view separators = "._:";

/// Groups branches by their names and counters alone, so that all files of one layout give the same
/// tables. Those that a writer has `declared` come first, and `event` is the last of the rest.
std::vector<MappedTable> findTables(std::span<const Branch> branches,
                                    const std::vector<MappedTable>& declared);

}  // namespace convoy::io
