#include "root_format/ntuple_layout.hpp"

#include <algorithm>
#include <fmt/format.h>

#include "io/limits.hpp"

namespace convoy::root_format {

namespace {

constexpr std::string_view sizeType = "ROOT::RNTupleCardinality<";

/// A field that was declared through a typedef has the type behind that here.
std::optional<ColumnType> typeOfField(const ROOT::RFieldDescriptor& field) {
  using enum ColumnType;
  static const std::map<std::string, ColumnType> types{{"bool", Bool},
                                                       {"char", Int8},
                                                       {"std::byte", UInt8},
                                                       {"std::int8_t", Int8},
                                                       {"std::uint8_t", UInt8},
                                                       {"std::int16_t", Int16},
                                                       {"std::uint16_t", UInt16},
                                                       {"std::int32_t", Int32},
                                                       {"std::uint32_t", UInt32},
                                                       {"std::int64_t", Int64},
                                                       {"std::uint64_t", UInt64},
                                                       {"float", Float},
                                                       {"double", Double}};
  std::string name = field.GetTypeName();
  if (name.starts_with(sizeType))
    name = name.substr(sizeType.size(), name.size() - sizeType.size() - 1);
  const auto found = types.find(name);
  return found != types.end() ? std::optional(found->second) : std::nullopt;
}

}  // namespace

NtupleLayout::NtupleLayout(const ROOT::RNTupleDescriptor& ntuple) : ntuple_(ntuple) {
  for (const ROOT::RFieldDescriptor& field : ntuple.GetTopLevelFields()) {
    // An import from a TTree keeps its lists in these, and shows each under its old name as well.
    if (field.GetFieldName().starts_with("_collection") && field.GetTypeName().empty()) continue;
    add(field, {field.GetFieldName(), io::Branch::Shape::Scalar}, {}, "");
  }
}

void NtupleLayout::add(const ROOT::RFieldDescriptor& field, io::Branch branch, Leaf leaf,
                       const std::string& outerType) {
  using enum io::Branch::Shape;
  const std::string& type = field.GetTypeName();
  const auto goInside = [&] {
    add(ntuple_.GetFieldDescriptor(field.GetLinkIds()[0]), branch, leaf,
        outerType.empty() ? type : outerType);
  };
  const bool hasOneInside = field.GetLinkIds().size() == 1;
  const bool isCollection = field.GetStructure() == ROOT::ENTupleStructure::kCollection;
  const bool isVariant = field.GetStructure() == ROOT::ENTupleStructure::kVariant;
  const auto repetitions =
      static_cast<std::int64_t>(std::min<std::uint64_t>(field.GetNRepetitions(), INT32_MAX));
  const std::int64_t mostLength =
      branch.shape == Jagged ? ElementChoice::mostElements : limits::eventRows;
  if (const std::optional<ColumnType> number = typeOfField(field)) {
    branch.type = *number;
    leaf.field = field.GetId();
    leaf.isSize = type.starts_with(sizeType);
    addNumber(branch, leaf);
  } else if (field.GetStructure() == ROOT::ENTupleStructure::kRecord) {
    for (const ROOT::RFieldDescriptor& member : ntuple_.GetFieldIterable(field)) {
      io::Branch own = branch;
      if (!member.GetFieldName().starts_with(':'))
        own.name += "." + member.GetFieldName();  // Else a base class.
      add(member, own, leaf, "");
    }
  } else if (hasOneInside && isCollection && branch.shape == Scalar) {
    // A projection shows another collection's lists, and has its lengths.
    const ROOT::DescriptorId_t source =
        field.IsProjectedField() ? field.GetProjectionSourceId() : field.GetId();
    leaf.collection = field.GetId();
    branch.shape = Jagged;
    branch.counter = ntuple_.GetQualifiedFieldName(source);
    goInside();
  } else if (hasOneInside && !isCollection && !isVariant &&
             leaf.length * repetitions <= mostLength) {
    // This is an array, or else an enum or an atomic round its number.
    if (repetitions > 0 && branch.shape == Scalar) branch.shape = Fixed;
    leaf.length *= std::max<std::int64_t>(repetitions, 1);
    goInside();
  } else {
    addUnreadable(field, branch, outerType);
  }
}

void NtupleLayout::addUnreadable(const ROOT::RFieldDescriptor& field, const io::Branch& branch,
                                 const std::string& outerType) {
  using enum io::Branch::Shape;
  std::string type = field.GetTypeName();
  if (branch.shape != Scalar || type.empty()) type += "[]";
  branches.push_back({.name = branch.name,
                      .shape = holdsNumbers(field) ? Jagged : Other,
                      .otherType = outerType.empty() ? type : outerType});
  leaves.emplace_back();
}

void NtupleLayout::addNumber(io::Branch branch, Leaf leaf) {
  const std::string name = branch.name;
  const bool isJagged = branch.shape == io::Branch::Shape::Jagged;
  const std::int64_t elements = isJagged ? leaf.length : 1;
  branch.length = isJagged ? 1 : leaf.length;
  for (leaf.element = 0; leaf.element < elements; ++leaf.element) {
    if (elements > 1) branch.name = fmt::format("{}_{}", name, leaf.element);
    branches.push_back(branch);
    leaves.push_back(leaf);
  }
}

bool NtupleLayout::holdsNumbers(const ROOT::RFieldDescriptor& field) const {
  return typeOfField(field) ||
         std::ranges::any_of(field.GetLinkIds(), [this](ROOT::DescriptorId_t inner) {
           return holdsNumbers(ntuple_.GetFieldDescriptor(inner));
         });
}

}  // namespace convoy::root_format
