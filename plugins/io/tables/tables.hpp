/// How branches become tables, and tables branches.
#pragma once

#include <map>

#include "io/tables/file.hpp"

namespace convoy::io {

struct MappedTable {
  std::string name;
  Schema schema;
  std::vector<std::string> branches;  ///< Of each column.
};

/// The branches in which Convoy's writers store what identifies an event.
inline constexpr const char *runBranch = "run", *eventBranch = "event", *weightBranch = "weight",
                            *blockBranch = "luminosityBlock";

/// Groups branches by what precedes their first dot, or else their first underscore. The tables
/// that a writer has `declared` come first, and `event`, which has the other scalars, last.
std::vector<MappedTable> findTables(std::span<const Branch> branches,
                                    const std::vector<MappedTable>& declared);

/// A table of the type `wanted`. Its columns come from the branches of their own names, or of those
/// in `renamed`, and keep the file's types. Throws `Error` for one that is missing or unreadable.
MappedTable mapOntoType(std::span<const Branch> branches, const Schema& wanted,
                        const std::map<std::string, std::string>& renamed);

/// Sets the `branches` of tables that are to be written, and returns all branches of their file:
/// run, event and weight, and then each table's columns.
std::vector<FileWriter::NewBranch> nameBranches(std::vector<MappedTable>& tables);

/// Finds the branches of a file by name.
class BranchIndex {
 public:
  explicit BranchIndex(std::span<const Branch> branches);

  /// Null if there is none.
  const Branch* find(const std::string& name) const;
  /// Throws `Error` if there is none, or if it cannot be read.
  const Branch& readable(const std::string& name) const;

 private:
  std::map<std::string_view, const Branch*> byName_;
};

}  // namespace convoy::io
