#pragma once

#include <ROOT/RNTupleReader.hxx>

#include "io/pool.hpp"
#include "io/tables/file.hpp"

namespace convoy::root_format {

/// The description of an RNTuple that has Convoy's metadata beside it.
inline constexpr const char* ownDescription = "Written by Convoy";

/// The fields of an RNTuple.
class NtupleReader {
 public:
  /// The descriptor must stay open.
  NtupleReader(int descriptor, std::string name);
  /// Null if the file has no such RNTuple, or if it cannot be read.
  static std::unique_ptr<NtupleReader> tryToOpen(int descriptor, const std::string& name);

  bool isConvoys() const { return layout_.GetDescription() == ownDescription; }
  std::int64_t events() const { return static_cast<std::int64_t>(layout_.GetNEntries()); }
  const std::vector<io::Branch>& branches() const { return branches_; }
  io::ChunkFinder chunksOf(int branch) const;

 private:
  using Id = ROOT::DescriptorId_t;

  struct Leaf {
    Id field = ROOT::kInvalidDescriptorId;
    Id collection = ROOT::kInvalidDescriptorId;  ///< That it is in, if it is jagged.
    std::int64_t length = 1;                     ///< Otherwise, its values for each event.
  };
  struct Cluster {
    Id id;
    std::int64_t first, end;
  };

  std::unique_ptr<ROOT::RNTupleReader> open() const;
  void addBranches(const ROOT::RFieldDescriptor& field, const std::string& name,
                   io::Branch::Shape shape, Leaf leaf, const std::string& listType);
  std::int64_t valuesIn(const Cluster& cluster, const Leaf& leaf) const;
  void unpack(int branch, const Cluster& cluster, std::int64_t first, std::int64_t end,
              io::Values& values) const;

  std::string path_, name_;
  std::unique_ptr<ROOT::RNTupleReader> first_;
  const ROOT::RNTupleDescriptor& layout_;
  std::vector<io::Branch> branches_;
  std::vector<Leaf> leaves_;       ///< By branch.
  std::vector<Cluster> clusters_;  ///< In the order of their events.
  /// A reader serves one thread at a time. Each is opened by the first that needs it.
  io::Pool<std::unique_ptr<ROOT::RNTupleReader>> readers_;
};

}  // namespace convoy::root_format
