#include "io/tables/tables.hpp"

#include <algorithm>
#include <fmt/format.h>
#include <set>

#include "io/product_name.hpp"

namespace convoy::io {

namespace {

using Shape = Branch::Shape;
constexpr const char* tableOfScalars = "event";

std::string whyUnreadable(const Branch& branch) {
  return fmt::format("branch '{}' has the type {}, which Convoy cannot read", branch.name,
                     branch.otherType);
}

std::string withoutDots(std::string name) {
  std::ranges::replace(name, '.', '_');
  return name;
}

/// The table and the column. The table is empty if the name has no prefix.
std::pair<std::string, std::string> splitName(const std::string& name) {
  const std::size_t at = name.find(name.find('.') != std::string::npos ? '.' : '_', 1);
  if (at == std::string::npos || at + 1 == name.size()) return {"", name};
  return {name.substr(0, at), withoutDots(name.substr(at + 1))};
}

class TableFinder {
 public:
  explicit TableFinder(const std::vector<const Branch*>& branches) {
    // A prefix belongs to its lists of any length if it has some, and else to its scalars.
    for (const Shape shape : {Shape::Jagged, Shape::Scalar, Shape::Fixed}) {
      for (const Branch* branch : branches) {
        if (branch->shape == shape) shapes_.emplace(splitName(branch->name).first, shape);
      }
    }
    shapes_[tableOfScalars] = Shape::Scalar;
    for (const Branch* branch : branches) add(*branch);
    // What cannot be read may be a scalar, which a writer of `event` has to warn of.
    for (const Branch* branch : branches) {
      if (branch->shape == Shape::Other && splitName(branch->name).first.empty() &&
          drafts_.contains(tableOfScalars))
        drafts_[tableOfScalars].notes.unreadable[branch->name] = whyUnreadable(*branch);
    }
  }

  void appendTo(std::vector<MappedTable>& tables) {
    std::ranges::stable_partition(order_, [](const auto& name) { return name != tableOfScalars; });
    for (const std::string& name : order_) {
      Draft& draft = drafts_[name];
      tables.push_back({name, Schema(name, std::move(draft.columns), std::move(draft.notes)),
                        std::move(draft.branches)});
    }
  }

 private:
  struct Draft {
    std::vector<Column> columns;
    std::vector<std::string> branches;
    TableNotes notes;
    std::set<std::string> names;
  };

  std::pair<std::string, std::string> placeOf(const Branch& branch) const {
    const auto [prefix, column] = splitName(branch.name);
    if (!prefix.empty() && (branch.shape == Shape::Other || shapes_.at(prefix) == branch.shape))
      return {prefix, column};
    if (branch.shape == Shape::Scalar) return {tableOfScalars, withoutDots(branch.name)};
    return {withoutDots(branch.name) + (branch.name == tableOfScalars ? "_" : ""), "value"};
  }

  void add(const Branch& branch) {
    auto [table, column] = placeOf(branch);
    if (!drafts_.contains(table)) order_.push_back(table);
    Draft& draft = drafts_[table];
    while (!draft.names.insert(column).second) column += '_';
    if (const bool repeats = !names_.insert(branch.name).second;
        repeats || branch.shape == Shape::Other) {
      draft.notes.unreadable[column] =
          repeats ? fmt::format("Convoy cannot read a second branch '{}'", branch.name)
                  : whyUnreadable(branch);
      return;
    }
    draft.notes.oneRow =
        branch.shape == Shape::Scalar && (draft.notes.oneRow || draft.columns.empty());
    draft.columns.push_back({column, branch.type});
    draft.branches.push_back(branch.name);
  }

  std::map<std::string, Shape> shapes_;  ///< By prefix.
  std::map<std::string, Draft> drafts_;
  std::vector<std::string> order_;
  std::set<std::string> names_;  ///< Of the branches so far.
};

}  // namespace

std::vector<MappedTable> findTables(std::span<const Branch> branches,
                                    const std::vector<MappedTable>& declared) {
  std::set<std::string> taken, names;
  if (!declared.empty()) taken = {runBranch, eventBranch, weightBranch, blockBranch};
  std::vector<MappedTable> tables = declared;
  for (const MappedTable& table : declared) {
    names.insert(table.name);
    taken.insert(table.branches.begin(), table.branches.end());
  }
  for (const FileWriter::NewBranch& branch : nameBranches(tables)) {
    taken.insert(branch.counter);
  }
  tables = declared;
  std::vector<const Branch*> others;
  for (const Branch& branch : branches) {
    if (!taken.contains(branch.name)) others.push_back(&branch);
  }
  TableFinder(others).appendTo(tables);
  // Another program may have added branches to a file of Convoy's.
  for (MappedTable& table : std::span(tables).subspan(declared.size())) {
    while (!names.insert(table.name).second) table.name += '_';
  }
  return tables;
}

MappedTable mapOntoType(std::span<const Branch> branches, const Schema& wanted,
                        const std::map<std::string, std::string>& renamed) {
  for (const auto& [column, branch] : renamed) wanted.column(column);
  const BranchIndex index(branches);
  std::vector<Column> columns;
  std::vector<std::string> names;
  bool oneRow = true;
  for (const Column& column : wanted.columns()) {
    const auto other = renamed.find(column.name);
    if (other == renamed.end() && column.notes.optional && index.find(column.name) == nullptr)
      continue;
    const Branch& branch = index.readable(other != renamed.end() ? other->second : column.name);
    columns.push_back({column.name, branch.type, column.notes});
    names.push_back(branch.name);
    oneRow &= branch.shape == Shape::Scalar;
  }
  return {productNameOf(wanted), Schema(wanted.name(), columns, {.oneRow = oneRow}), names};
}

std::vector<FileWriter::NewBranch> nameBranches(std::vector<MappedTable>& tables) {
  std::vector<FileWriter::NewBranch> branches{
      {{runBranch, Shape::Scalar, ColumnType::Int64}, ""},
      {{eventBranch, Shape::Scalar, ColumnType::Int64}, ""},
      {{weightBranch, Shape::Scalar, ColumnType::Double}, ""},
      {{blockBranch, Shape::Scalar, ColumnType::Int64}, ""}};
  std::set<std::string> taken{runBranch, eventBranch, weightBranch, blockBranch};
  // ROOT gives a meaning to most other characters.
  const auto claim = [&](std::string name) {
    std::ranges::replace_if(
        name, [](unsigned char letter) { return std::isalnum(letter) == 0; }, '_');
    while (!taken.insert(name).second) name += '_';
    return name;
  };
  for (MappedTable& table : tables) {
    const bool oneRow = table.schema.notes().oneRow;
    const std::string counter = oneRow ? "" : claim("n" + table.name);
    const bool isPlainList =
        !oneRow && table.schema.columns().size() == 1 && table.schema.find("value") != nullptr;
    table.branches.clear();
    for (const Column& column : table.schema.columns()) {
      const bool bare = oneRow && table.name == tableOfScalars && !taken.contains(column.name);
      table.branches.push_back(claim(bare          ? column.name
                                     : isPlainList ? table.name
                                                   : table.name + "_" + column.name));
      branches.push_back(
          {{table.branches.back(), oneRow ? Shape::Scalar : Shape::Jagged, column.type}, counter});
    }
  }
  return branches;
}

BranchIndex::BranchIndex(std::span<const Branch> branches) {
  for (const Branch& branch : branches) byName_.emplace(branch.name, &branch);
}

const Branch* BranchIndex::find(const std::string& name) const {
  const auto found = byName_.find(name);
  return found != byName_.end() ? found->second : nullptr;
}

const Branch& BranchIndex::readable(const std::string& name) const {
  const Branch* branch = find(name);
  if (branch == nullptr)
    throw Error(fmt::format("there is no branch '{}'; 'convoy inspect' lists them", name));
  if (branch->shape == Shape::Other) throw Error(whyUnreadable(*branch));
  return *branch;
}

}  // namespace convoy::io
