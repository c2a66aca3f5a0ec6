#pragma once

#include <set>

#include "io/tables/file.hpp"
#include "io/tables/missing_values.hpp"

namespace convoy::io {

/// The branches and the tables that a source offers. They are those of its first file, and those
/// that the key `missing` lets it take from the others.
class Catalog {
 public:
  /// Each column's name and then its branch's.
  using Columns = std::vector<std::pair<std::string, std::string>>;

  Catalog(const File& first, MissingValues missing);

  // Call these in this order.

  /// Adds the branches of a later file that the first lacks, if they have a value for that.
  void addBranchesOf(const File& later);
  void makeTables();
  /// Makes a table the first, in place of any of that name. Throws `Error` for a branch that is
  /// missing or unreadable.
  void putTable(const std::string& name, const Columns& columns);
  /// The same for a table of that type, whose columns come from the branches of their own names, or
  /// of those in `renamed`, and keep the file's types.
  void putTable(const Schema& type, const std::map<std::string, std::string>& renamed);

  const std::string& firstFile() const { return firstFile_; }
  const MissingValues& missing() const { return missing_; }
  const BranchIndex& index() const { return index_; }
  const std::vector<MappedTable>& tables() const { return tables_; }

 private:
  /// `added` is not of the first file.
  void addBranch(Branch added);
  bool holdsLists(const std::string& prefix, std::span<const Branch> named) const;
  void putFirst(const std::string& name, const std::string& type, std::vector<Column> columns,
                std::vector<std::string> branches);

  std::string firstFile_;
  MissingValues missing_;
  std::vector<Branch> branches_;
  std::set<std::string> names_;  ///< Of those.
  BranchIndex index_{{}};
  std::vector<MappedTable> tables_;  ///< Until `makeTables`, those that a writer has declared.
};

}  // namespace convoy::io
