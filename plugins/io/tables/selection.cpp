#include "io/tables/selection.hpp"

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>
#include <fmt/format.h>
#include <numeric>

namespace convoy::io {

namespace {

/// "trk" for the column trk_pt, and nothing for pt.
std::string innerPrefixOf(const Column& column) {
  const std::size_t end = column.name.find('_', 1);
  return end != std::string::npos ? column.name.substr(0, end) : "";
}

/// Of branches that share only a prefix, jet_pt is more likely than jet_trk_pt to have a value for
/// each jet. So is a list whose counter many others have.
void rankLeaders(const Catalog& catalog, const MappedTable& table, std::vector<int>& leaders) {
  const auto counterOf = [&](int column) -> const std::string& {
    return catalog.index().readable(table.branches[column]).counter;
  };
  std::map<std::string, int> uses;
  for (const int column : leaders) uses[counterOf(column)] += counterOf(column).empty() ? 0 : 1;
  std::ranges::stable_sort(leaders, {}, [&](int place) {
    const Column& column = table.schema.columns()[place];
    return std::tuple(!boost::iequals(column.name, "pt"), !innerPrefixOf(column).empty(),
                      -uses[counterOf(place)]);
  });
}

}  // namespace

Selection::Table::Table(const Catalog& catalog, const MappedTable& mapped, const Schema& inUse)
    : mapped(&mapped), isWhole(&inUse == &mapped.schema), leaders(mapped.branches.size()) {
  const auto& unreadable = mapped.schema.notes().unreadable;
  if (mapped.branches.empty())
    throw Error(unreadable.empty() ? "table " + mapped.name + " has no columns"
                                   : unreadable.begin()->second);
  if (isWhole && !mapped.lostNumbers.empty())
    throw Error(fmt::format(
        "table {} is used whole, and would lose numbers: {}. Give the columns to keep under the "
        "source's key 'tables'",
        mapped.name, mapped.lostNumbers));
  for (const Column& column : inUse.columns()) columns.push_back(mapped.schema.column(column.name));
  std::iota(leaders.begin(), leaders.end(), 0);
  if (mapped.origin == MappedTable::Origin::Writer && !columns.empty())
    std::swap(leaders[0], leaders[columns[0]]);
  if (mapped.origin != MappedTable::Origin::Names) return;
  rankLeaders(catalog, mapped, leaders);
  const std::vector<Column>& all = mapped.schema.columns();
  if (!columns.empty() || innerPrefixOf(all[leaders[0]]).empty()) return;
  std::set<std::string> seen;
  for (const int column : leaders) {
    if (seen.insert(innerPrefixOf(all[column])).second) witnesses.push_back(column);
  }
}

}  // namespace convoy::io
