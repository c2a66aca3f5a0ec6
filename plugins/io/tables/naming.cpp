#include "io/tables/naming.hpp"

#include <algorithm>
#include <set>

namespace convoy::io {

std::vector<std::string> nameTables(const TableInputs& tables) {
  std::multiset<std::string> products;
  for (int index = 0; index < tables.size(); ++index) products.insert(tables.productName(index));
  std::vector<std::string> names;
  std::set<std::string> taken;
  for (int index = 0; index < tables.size(); ++index) {
    std::string& name = names.emplace_back(tables.productName(index));
    if (products.count(name) > 1) name.insert(0, tables.moduleLabel(index) + "_");
    if (!taken.insert(name).second) tables.reject("two tables would be stored as '" + name + "'");
  }
  return names;
}

std::vector<Branch> nameBranches(std::vector<MappedTable>& tables) {
  using Shape = Branch::Shape;
  std::vector<Branch> branches{{runBranch, Shape::Scalar, ColumnType::Int64},
                               {eventBranch, Shape::Scalar, ColumnType::Int64},
                               {weightBranch, Shape::Scalar, ColumnType::Double},
                               {blockBranch, Shape::Scalar, ColumnType::Int64}};
  std::set<std::string> taken{"", runBranch, eventBranch, weightBranch, blockBranch};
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
          {table.branches.back(), oneRow ? Shape::Scalar : Shape::Jagged, column.type, counter});
    }
  }
  return branches;
}

}  // namespace convoy::io
