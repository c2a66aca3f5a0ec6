#pragma once

#include "expressions/program.hpp"

namespace convoy::expressions {

/// Calls `work`, and reports an `Error` of it as a mistake in that key of the config. `entry` names
/// a key within that one.
template <class Key, class Work>
auto underKey(const Key& key, const Work& work, const std::string& entry = "") {
  try {
    return work();
  } catch (const Error& error) {
    key.reject(error.what(), entry);
  }
}

/// The labels of the modules that a module's own table and its expressions may name.
inline std::vector<std::string> labelsIn(const std::string& table,
                                         const OrderedMapping& expressions) {
  std::vector<std::string> labels{table.substr(0, table.find('.'))};
  for (const auto& [name, text] : expressions) addLabelsIn(text, labels);
  return labels;
}

}  // namespace convoy::expressions
