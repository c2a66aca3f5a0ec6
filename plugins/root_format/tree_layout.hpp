#pragma once

#include "root_format/basket.hpp"

class TBranch;
class TTree;

namespace convoy::root_format {

/// The branches that Convoy makes of a TTree, and where each has its values.
struct TreeLayout {
  struct Source {
    TBranch* branch = nullptr;  ///< Null if it cannot be read.
    EntryLayout layout;
  };

  explicit TreeLayout(TTree& tree);

  std::vector<io::Branch> branches;
  std::vector<Source> sources;  ///< By branch.
};

}  // namespace convoy::root_format
