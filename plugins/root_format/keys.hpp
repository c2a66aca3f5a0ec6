/// The objects of a ROOT file are listed by *keys*. Convoy reads those itself, because ROOT starts
/// its interpreter to do so, and because it takes the first of an object's cycles that the list
/// has. That is the oldest if uproot has rewritten the object.
#pragma once

#include "io/bytes/bytes.hpp"

namespace convoy::root_format {

struct Key {
  std::string path;  ///< With a slash after each folder.
  std::string type;
  int cycle = 0;

  /// As `TFile::Get` takes it.
  std::string pathWithCycle() const { return path + ";" + std::to_string(cycle); }
};

struct Keys {
  /// Lists the top folder, or `allFolders`. Throws `Error` if the file was never closed or is cut
  /// short, or if a list is damaged.
  Keys(const io::Bytes& file, bool allFolders);

  /// Null if there is none.
  const Key* find(const std::string& path) const;

  std::map<std::string, Key> newest;  ///< By path.
  /// Where the lists have the first letter of each older cycle's type.
  std::vector<std::int64_t> typesOfOlder;
};

}  // namespace convoy::root_format
