#pragma once

#include <set>

#include <convoy/ports.hpp>

namespace convoy::io {

/// The names under which a writer stores its tables: the products' own, or `label_product` where
/// two share one.
inline std::vector<std::string> namesOf(const TableInputs& tables) {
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

}  // namespace convoy::io
