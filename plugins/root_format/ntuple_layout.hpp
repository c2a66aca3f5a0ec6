#pragma once

#include <ROOT/RNTupleDescriptor.hxx>

#include "root_format/packing.hpp"

namespace convoy::root_format {

/// The branches that Convoy makes of an RNTuple, and the fields that each is read from.
class NtupleLayout {
 public:
  struct Leaf {
    ROOT::DescriptorId_t field = ROOT::kInvalidDescriptorId;
    ROOT::DescriptorId_t collection = ROOT::kInvalidDescriptorId;  ///< That it is in, if any.
    std::int64_t length = 1;  ///< Its values for each event, or for each row of the collection.
    int element = 0;          ///< Which of those in a row this branch has.
    bool isSize = false;      ///< Its values are the sizes of a collection.
  };

  explicit NtupleLayout(const ROOT::RNTupleDescriptor& ntuple);

  std::vector<io::Branch> branches;
  std::vector<Leaf> leaves;  ///< By branch.

 private:
  /// `branch` and `leaf` have what the fields round this one have shown. `outerType` is that of the
  /// outermost list since the last record.
  void add(const ROOT::RFieldDescriptor& field, io::Branch branch, Leaf leaf,
           const std::string& outerType);
  void addNumber(io::Branch branch, Leaf leaf);
  void addUnreadable(const ROOT::RFieldDescriptor& field, const io::Branch& branch,
                     const std::string& outerType);
  bool holdsNumbers(const ROOT::RFieldDescriptor& field) const;

  const ROOT::RNTupleDescriptor& ntuple_;
};

}  // namespace convoy::root_format
