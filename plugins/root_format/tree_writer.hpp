#pragma once

#include "io/tables/chunked_file.hpp"
#include "root_format/basket_checksums.hpp"

class TBranch;
class TFile;
class TTree;

namespace convoy::root_format {

/// Writes a TTree as NanoAOD has it: a list is an array whose length is in a branch of its own.
class TreeWriter {
 public:
  /// The file owns the tree, and writes it when it is closed.
  TreeWriter(TFile& file, const std::vector<io::Branch>& branches);

  void write(std::int64_t events, std::span<const io::Values> values);
  /// Call it after the last `write`. `path` is the file's.
  void addChecksums(const std::string& path) { BasketChecksums::addTo(*tree_, path); }

 private:
  /// Where the tree takes an event's values from.
  struct Slot {
    int width = 0;
    TBranch* branch = nullptr;
    std::vector<std::byte> bytes = std::vector<std::byte>(sizeof(double));
    std::int32_t length = 0;  ///< The counter reads it, if this is its table's first column.
  };

  TTree* tree_;
  std::vector<Slot> slots_;
};

}  // namespace convoy::root_format
