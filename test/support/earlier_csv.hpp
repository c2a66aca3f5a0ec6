#pragma once

#include <algorithm>

#include "support/folder.hpp"

namespace convoy::test {

/// A CSV file without the last columns that earlier releases did not write.
inline std::string asWrittenThen(const Folder& folder, const std::string& name) {
  const std::string text = folder.readBins(name), header = text.substr(0, text.find('\n')) + ",";
  const std::size_t added = header.find(",weight,");
  if (added == std::string::npos) return folder.readBins(name);
  const auto columns = std::ranges::count(header.substr(0, added), ',') + 1;
  return folder.must("cut -d, -f1-" + std::to_string(columns) + " " + name);
}

}  // namespace convoy::test
