#include "io/tables/binding.hpp"

#include <algorithm>
#include <fmt/format.h>

#include "io/tables/conversion.hpp"
#include "io/tables/grouping.hpp"

namespace convoy::io {

namespace {

class Binder {
 public:
  Binder(const Catalog& catalog, Binding& binding)
      : catalog_(catalog),
        file_(*binding.file),
        index_(file_.branches),
        chosen_(binding.branches) {}

  Binding::Supply bindHeader(const Branch& wanted) {
    if (index_.find(wanted.name) == nullptr) return {.constant = standIn(wanted, "")};
    return {use(index_.readable(wanted.name))};
  }

  Binding::Table bindTable(const Selection::Table& table) {
    if (table.isWhole) checkHasNoMore(*table.mapped);
    Binding::Table bound;
    std::vector<const Branch*> measured;
    for (const int column : table.columns) {
      const Branch* own = find(*table.mapped, column);
      bound.columns.push_back(bindColumn(*table.mapped, column, own));
      if (own != nullptr) measured.push_back(own);
    }
    for (const int column : table.witnesses) {
      if (const Branch* own = find(*table.mapped, column); own != nullptr && own->isReadable())
        measured.push_back(own);
    }
    const Branch* leader = findLeader(table, measured);
    if (leader == nullptr) return bound;
    if (!leader->isScalar() || !table.mapped->schema.notes().oneRow) bound.leader = use(*leader);
    for (const Branch* branch : measured) {
      if (branch != leader && !(branch->isScalar() && leader->isScalar()))
        bound.followers.push_back(use(*branch));
    }
    return bound;
  }

 private:
  int use(const Branch& branch) {
    const auto [place, isNew] = places_.emplace(&branch, chosen_.size());
    if (isNew) chosen_.push_back(&branch);
    return place->second;
  }

  const Branch& wanted(const MappedTable& table, int column) const {
    return catalog_.index().readable(table.branches[column]);
  }

  /// This file's own record of a table that a writer has stored.
  const MappedTable* declared(const MappedTable& table) const {
    return table.origin == MappedTable::Origin::Writer ? file_.metadata.findTable(table.name)
                                                       : nullptr;
  }

  /// Null if the file lacks it. A writer may give a column another branch in each file.
  const Branch* find(const MappedTable& table, int column) const {
    const MappedTable* own = declared(table);
    const std::string& name = table.schema.columns()[column].name;
    if (own == nullptr) return index_.find(table.branches[column]);
    if (own->schema.find(name) == nullptr) return nullptr;
    return index_.find(own->branches[own->schema.column(name)]);
  }

  MissingValues::Constant standIn(const Branch& branch, const std::string& lack) const {
    if (const auto value = catalog_.missing().valueOf(branch)) return *value;
    throw Error(fmt::format(
        "{}there is no branch '{}', which {} has; the source's key 'missing' can give it a value",
        lack, branch.name, catalog_.firstFile()));
  }

  Binding::Supply bindColumn(const MappedTable& table, int place, const Branch* own) {
    const Branch& first = wanted(table, place);
    const Column& column = table.schema.columns()[place];
    if (own == nullptr)
      return {.constant = standIn(
                  first,
                  fmt::format(
                      fmt::runtime(declared(table) != nullptr ? "table {} has no column {}: " : ""),
                      table.name, column.name))};
    if (!own->isReadable()) throw Error(own->whyUnreadable());
    if (own->isScalar() != first.isScalar() || !mayConvert(own->type, first.type))
      throw Error(fmt::format("branch '{}' is {} there, and {} in {}", own->name,
                              own->describeType(), first.describeType(), catalog_.firstFile()));
    const MappedTable* stored = declared(table);
    const std::string& unit =
        (stored != nullptr ? *stored->schema.find(column.name) : column).notes.unit;
    // A column that only later files have is known without its unit.
    if (unit != column.notes.unit &&
        !(column.notes.unit.empty() && catalog_.missing().covers(first.name)))
      throw Error(fmt::format("column {} of table {} has the unit '{}' there, and '{}' in {}",
                              column.name, table.name, unit, column.notes.unit,
                              catalog_.firstFile()));
    return {use(*own)};
  }

  /// A branch that is `measured` anyway stands in for the leader, if it is known to agree with it.
  const Branch* findLeader(const Selection::Table& table,
                           const std::vector<const Branch*>& measured) const {
    for (const int column : table.leaders) {
      const Branch* own = find(*table.mapped, column);
      if (own == nullptr || !own->isReadable() ||
          own->isScalar() != wanted(*table.mapped, column).isScalar())
        continue;
      const auto agrees = [&](const Branch* other) { return other->hasLengthsOf(*own); };
      const auto found = std::ranges::find_if(measured, agrees);
      return found != measured.end() ? *found : own;
    }
    // The file has nothing of the table. That has to be allowed even if only its rows are counted.
    if (table.columns.empty()) standIn(wanted(*table.mapped, table.leaders[0]), "");
    return nullptr;
  }

  void checkHasNoMore(const MappedTable& table) {
    if (table.origin == MappedTable::Origin::Config) return;
    if (!tables_) tables_ = findTables(file_.branches, file_.metadata.tables);
    const auto own = std::ranges::find(*tables_, table.name, &MappedTable::name);
    if (own == tables_->end()) return;
    if (!own->lostNumbers.empty())
      throw Error(fmt::format("table {} would lose numbers: {}", table.name, own->lostNumbers));
    for (std::size_t column = 0; column < own->branches.size(); ++column) {
      if (table.schema.find(own->schema.columns()[column].name) != nullptr) continue;
      throw Error(fmt::format(
          "it has the branch '{0}', which {1} lacks, so table {2} would lose it. Give it a value "
          "for the files that lack it, as in missing = {{\"{0}\" = 0}}, or give the columns to "
          "keep "
          "under the key 'tables'",
          own->branches[column], catalog_.firstFile(), table.name));
    }
  }

  const Catalog& catalog_;
  const File& file_;
  BranchIndex index_;
  std::vector<const Branch*>& chosen_;
  std::map<const Branch*, int> places_;
  std::optional<std::vector<MappedTable>> tables_;  ///< As this file alone would have them.
};

}  // namespace

Binding::Binding(const Catalog& catalog, const Selection& selection,
                 std::shared_ptr<const File> file)
    : file(std::move(file)) {
  Binder binder(catalog, *this);
  for (int header = 0; header < headerCount; ++header) {
    if (const Branch* wanted = selection.headers.at(header))
      headers.at(header) = binder.bindHeader(*wanted);
  }
  for (const Selection::Table& table : selection.tables) tables.push_back(binder.bindTable(table));
}

}  // namespace convoy::io
