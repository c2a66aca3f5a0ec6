#include "io/tables/grouping.hpp"

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>
#include <fmt/format.h>
#include <set>

#include "io/tables/naming.hpp"

namespace convoy::io {

namespace {

using Shape = Branch::Shape;

std::string withoutDots(std::string name) {
  std::ranges::replace(name, '.', '_');
  return name;
}

/// Where the prefix of a name ends: at its first dot, or else at a colon that is not one of C++'s
/// two, or else at its first underscore. It is 0 if there is no prefix.
std::size_t prefixEnd(const std::string& name) {
  std::size_t at = name.find('.', 1);
  if (name.find('.') == std::string::npos) {
    at = name.find("::") == std::string::npos ? name.find(':', 1) : std::string::npos;
    if (at == std::string::npos) at = name.find('_', 1);
  }
  return at == std::string::npos || at + 1 == name.size() ? 0 : at;
}

std::string prefixOf(const Branch& branch) { return branch.name.substr(0, prefixEnd(branch.name)); }

/// What a counter counts: "Jet" for nJet, n_Jet, Jet_n, Jet_size and Jet_.
std::string countedBy(const std::string& counter) {
  for (const std::string_view ending : {"_n", "_size", "_"}) {
    if (boost::iends_with(counter, ending))
      return counter.substr(0, counter.size() - ending.size());
  }
  if (counter.size() < 2 || !boost::istarts_with(counter, "n")) return counter;
  return counter.substr(counter[1] == '_' ? 2 : 1);
}

/// Where the name of a list's collection ends in its own name, or 0 if it does not begin with it.
std::size_t collectionEnd(const Branch& branch) {
  for (const std::string& collection : {branch.counter, countedBy(branch.counter)}) {
    const std::size_t end = collection.size();
    if (branch.name.starts_with(collection) && end + 1 < branch.name.size() &&
        separators.find(branch.name[end]) != std::string_view::npos)
      return end;
  }
  return 0;
}

class TableFinder {
 public:
  explicit TableFinder(const std::vector<const Branch*>& branches) {
    // A prefix belongs to its lists of any length if it has some, and else to its scalars.
    for (const Shape shape : {Shape::Jagged, Shape::Scalar, Shape::Fixed}) {
      for (const Branch* branch : branches) {
        if (branch->shape != shape || !branch->isReadable()) continue;
        Prefix& prefix = prefixes_.try_emplace(prefixOf(*branch), branch).first->second;
        prefix.hasSeveralCounters |= shape == Shape::Jagged && !branch->hasLengthsOf(*prefix.first);
      }
    }
    prefixes_[tableOfScalars] = {&anyScalar_};
    for (const Branch* branch : branches) add(*branch, placeOf(*branch));
    // What holds no numbers may be a scalar, which a writer of `event` has to warn of.
    for (const Branch* branch : branches) {
      const auto scalars = drafts_.find({tableOfScalars, Shape::Scalar});
      if (branch->shape == Shape::Other && prefixOf(*branch).empty() && scalars != drafts_.end())
        scalars->second.notes.unreadable[branch->name] = branch->whyUnreadable();
    }
    addTablesOfCounters(branches);
  }

  void appendTo(std::vector<MappedTable>& tables) {
    std::ranges::stable_partition(order_,
                                  [](const Key& key) { return key.first != tableOfScalars; });
    for (const Key& key : order_) {
      Draft& draft = drafts_[key];
      tables.push_back({key.first,
                        Schema(key.first, std::move(draft.columns), std::move(draft.notes)),
                        std::move(draft.branches), MappedTable::Origin::Names, draft.lostNumbers});
    }
  }

 private:
  using Key = std::pair<std::string, Shape>;
  struct Place {
    Key table;
    std::string column;
  };
  struct Prefix {
    const Branch* first = nullptr;  ///< Of the branches that the prefix belongs to.
    bool hasSeveralCounters = false;
  };
  struct Draft {
    std::vector<Column> columns;
    std::vector<std::string> branches;
    TableNotes notes;
    std::string lostNumbers;
    std::set<std::string> names, branchNames;
  };

  Place placeOf(const Branch& branch) const {
    const std::string& name = branch.name;
    const auto splitAt = [&](std::size_t end, Shape shape) {
      return Place{{withoutDots(name.substr(0, end)), shape}, withoutDots(name.substr(end + 1))};
    };
    if (const std::size_t end = prefixEnd(name); end > 0) {
      const auto found = prefixes_.find(name.substr(0, end));
      if (found == prefixes_.end()) return splitAt(end, Shape::Other);
      const auto& [first, hasSeveralCounters] = found->second;
      if (branch.shape == Shape::Other) return splitAt(end, first->shape);
      if (branch.shape == first->shape && branch.length == first->length)
        return splitAt(hasSeveralCounters ? std::max(end, collectionEnd(branch)) : end,
                       branch.shape);
    }
    if (branch.isScalar()) return {{tableOfScalars, Shape::Scalar}, withoutDots(name)};
    return {{withoutDots(name) + (name == tableOfScalars ? "_" : ""), branch.shape}, "value"};
  }

  void add(const Branch& branch, Place place) {
    if (!drafts_.contains(place.table)) order_.push_back(place.table);
    Draft& draft = drafts_[place.table];
    while (!draft.names.insert(place.column).second) place.column += '_';
    if (const bool repeats = !draft.branchNames.insert(branch.name).second;
        repeats || !branch.isReadable()) {
      const std::string& why = draft.notes.unreadable[place.column] =
          repeats ? fmt::format("Convoy cannot read a second branch '{}'", branch.name)
                  : branch.whyUnreadable();
      if (branch.shape != Shape::Other) draft.lostNumbers = why;
      return;
    }
    draft.notes.oneRow = branch.isScalar();
    draft.columns.push_back({place.column, branch.type});
    draft.branches.push_back(branch.name);
  }

  /// Lists without a prefix are each a table. Those that share a counter make one together too.
  void addTablesOfCounters(const std::vector<const Branch*>& branches) {
    std::map<std::string, std::vector<const Branch*>> byCounter;
    for (const Branch* branch : branches) {
      if (!branch->counter.empty() && prefixOf(*branch).empty())
        byCounter[branch->counter].push_back(branch);
    }
    for (const auto& [counter, lists] : byCounter) {
      const Key key{withoutDots(countedBy(counter)), Shape::Jagged};
      if (lists.size() < 2 || key.first.empty() || drafts_.contains(key) ||
          prefixes_.contains(key.first))
        continue;
      for (const Branch* list : lists) add(*list, {key, list->name});
    }
  }

  const Branch anyScalar_{"", Shape::Scalar};
  std::map<std::string, Prefix> prefixes_;
  std::map<Key, Draft> drafts_;
  std::vector<Key> order_;
};

/// Gives each table a name that no earlier one has. One that has columns goes before one that has
/// none, so that a branch which cannot be read takes no name away.
void makeNamesUnique(std::vector<MappedTable>& tables) {
  std::set<std::string> names;
  for (const bool hasColumns : {true, false}) {
    for (MappedTable& table : tables) {
      if (table.branches.empty() == hasColumns) continue;
      while (!names.insert(table.name).second) table.name += '_';
    }
  }
}

}  // namespace

std::vector<MappedTable> findTables(std::span<const Branch> branches,
                                    const std::vector<MappedTable>& declared) {
  std::vector<MappedTable> tables = declared;
  std::set<std::string> taken;
  if (!declared.empty()) taken = {runBranch, eventBranch, weightBranch, blockBranch};
  for (const MappedTable& table : declared)
    taken.insert(table.branches.begin(), table.branches.end());
  for (const Branch& branch : nameBranches(tables)) {
    if (!branch.counter.empty()) taken.insert(branch.counter);
  }
  tables = declared;
  // Another program may have added branches to a file of Convoy's.
  std::vector<const Branch*> others;
  for (const Branch& branch : branches) {
    if (!taken.contains(branch.name)) others.push_back(&branch);
  }
  TableFinder(others).appendTo(tables);
  makeNamesUnique(tables);
  return tables;
}

}  // namespace convoy::io
