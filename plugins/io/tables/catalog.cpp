#include "io/tables/catalog.hpp"

#include <algorithm>
#include <fmt/format.h>
#include <ranges>

#include "io/product_name.hpp"
#include "io/tables/grouping.hpp"

namespace convoy::io {

namespace {

bool hasPrefix(const std::string& branch, const std::string& table) {
  return branch.size() > table.size() + 1 && branch.starts_with(table) &&
         separators.find(branch[table.size()]) != std::string_view::npos;
}

}  // namespace

Catalog::Catalog(const File& first, MissingValues missing)
    : firstFile_(first.name),
      missing_(std::move(missing)),
      branches_(first.branches),
      tables_(first.metadata.tables) {
  for (const Branch& branch : branches_) names_.insert(branch.name);
}

void Catalog::addBranchesOf(const File& later) {
  for (const Branch& branch : later.branches) {
    if (!names_.contains(branch.name) && missing_.covers(branch.name)) addBranch(branch);
  }
}

void Catalog::addBranch(Branch added) {
  MappedTable* owner = nullptr;
  for (MappedTable& table : tables_) {
    if (hasPrefix(added.name, table.name) &&
        (owner == nullptr || table.name.size() > owner->name.size()))
      owner = &table;
  }
  if (owner != nullptr && added.isReadable()) {
    std::vector<Column> columns = owner->schema.columns();
    columns.push_back({added.name.substr(owner->name.size() + 1), added.type});
    owner->schema = Schema(owner->schema.name(), columns, owner->schema.notes());
    owner->branches.push_back(added.name);
  }
  names_.insert(added.name);
  branches_.push_back(std::move(added));
}

/// Throws `Error` if nothing tells whether the branches with that prefix are lists. Flags with no
/// numbers beside them are taken for scalars.
bool Catalog::holdsLists(const std::string& prefix, std::span<const Branch> named) const {
  const auto isMember = [&](const Branch& branch) { return hasPrefix(branch.name, prefix); };
  if (auto known = branches_ | std::views::filter(isMember); !known.empty())
    return std::ranges::count(known, Branch::Shape::Jagged, &Branch::shape) > 0;
  if (const auto rows = missing_.rowsOf(prefix); rows == 0 || rows == 1) return rows == 0;
  for (const Branch& branch : named | std::views::filter(isMember)) {
    if (branch.type == ColumnType::Bool) continue;
    throw Error(fmt::format(
        "no file has a branch of table {0}, so it is not known whether '{1}' is a list; add "
        "n{0} = 0 if it is, or n{0} = 1 if each event has one value",
        prefix, branch.name));
  }
  return false;
}

void Catalog::makeTables() {
  // The files that have a branch are likely to store it as this one stores its own numbers.
  const bool storesFloats = std::ranges::count(branches_, ColumnType::Float, &Branch::type) >
                            std::ranges::count(branches_, ColumnType::Double, &Branch::type);
  // A job for each file has to find a branch even if its own file lacks it.
  std::vector<Branch> named = missing_.namedBranches(storesFloats);
  std::set<std::string> rowCounts;
  for (Branch& branch : named) {
    const std::string prefix = branch.name.substr(0, branch.name.find_first_of(separators, 1));
    if (!hasPrefix(branch.name, prefix)) continue;
    rowCounts.insert("n" + prefix);
    if (holdsLists(prefix, named)) branch.shape = Branch::Shape::Jagged;
  }
  for (Branch& branch : named) {
    if (!names_.contains(branch.name) && !rowCounts.contains(branch.name))
      addBranch(std::move(branch));
  }
  index_ = BranchIndex(branches_);
  tables_ = findTables(branches_, tables_);
}

void Catalog::putTable(const std::string& name, const Columns& columns) {
  std::vector<Column> named;
  std::vector<std::string> branches;
  for (const auto& [column, branch] : columns) {
    named.push_back({column, ColumnType::Double});
    branches.push_back(branch);
  }
  putFirst(name, name, std::move(named), std::move(branches));
}

void Catalog::putTable(const Schema& type, const std::map<std::string, std::string>& renamed) {
  for (const auto& [column, branch] : renamed) type.column(column);
  std::vector<Column> columns;
  std::vector<std::string> branches;
  for (const Column& column : type.columns()) {
    const auto other = renamed.find(column.name);
    if (other == renamed.end() && column.notes.optional && index_.find(column.name) == nullptr)
      continue;
    columns.push_back(column);
    branches.push_back(other != renamed.end() ? other->second : column.name);
  }
  putFirst(productNameOf(type), type.name(), std::move(columns), std::move(branches));
}

void Catalog::putFirst(const std::string& name, const std::string& type,
                       std::vector<Column> columns, std::vector<std::string> branches) {
  bool oneRow = true;
  for (std::size_t column = 0; column < columns.size(); ++column) {
    const Branch& branch = index_.readable(branches[column]);
    columns[column].type = branch.type;
    oneRow &= branch.isScalar();
  }
  std::erase_if(tables_, [&](const MappedTable& table) { return table.name == name; });
  tables_.insert(tables_.begin(), {name, Schema(type, std::move(columns), {.oneRow = oneRow}),
                                   std::move(branches), MappedTable::Origin::Config});
}

}  // namespace convoy::io
