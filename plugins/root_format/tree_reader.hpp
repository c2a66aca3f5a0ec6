#pragma once

#include "root_format/basket.hpp"

class TBranch;
class TBranchElement;
class TTree;

namespace convoy::root_format {

/// The branches of a TTree, which has to outlive this.
class TreeReader {
 public:
  /// Reads the file's bytes from an offset on. Any thread may call it.
  using ReadBytes = std::function<void(std::int64_t, std::span<std::byte>)>;

  TreeReader(TTree& tree, ReadBytes read);

  std::int64_t events() const { return events_; }
  const std::vector<io::Branch>& branches() const { return branches_; }
  io::ChunkFinder chunksOf(int branch) const;

 private:
  struct Source {
    TBranch* branch;
    EntryLayout layout;
  };

  void addAll(TBranch& branch);
  void addLeaves(TBranch& branch, const std::string& name);
  void addMember(TBranchElement& branch, const std::string& name);
  void add(TBranch& branch, const std::string& name, ColumnType type, EntryLayout layout);
  void addUnreadable(const std::string& name, const std::string& type);

  ReadBytes read_;
  std::int64_t events_, fileBytes_;
  std::vector<io::Branch> branches_;
  std::vector<Source> sources_;  ///< By branch.
};

}  // namespace convoy::root_format
