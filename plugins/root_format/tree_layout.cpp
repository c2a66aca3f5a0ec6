#include "root_format/tree_layout.hpp"

#include <TBranchElement.h>
#include <TLeafC.h>
#include <TROOT.h>
#include <TStreamerElement.h>
#include <TStreamerInfo.h>
#include <TTree.h>
#include <algorithm>
#include <fmt/format.h>
#include <set>

namespace convoy::root_format {

namespace {

using Streamer = TVirtualStreamerInfo;
using Shape = io::Branch::Shape;

struct Number {
  ColumnType type;
  Packing packing{};
};

/// `element` has the range that the user has declared. It may be null.
Number packedNumber(ColumnType type, const TStreamerElement* element) {
  using enum Packing::Kind;
  constexpr int usualBits = 12, mostBits = 14;
  if (element != nullptr && element->GetFactor() != 0)
    return {type, {.kind = Scaled, .factor = element->GetFactor(), .least = element->GetXmin()}};
  // Without a range, ROOT keeps the number of bits in place of its start.
  const int bits = element != nullptr
                       ? static_cast<int>(std::clamp<double>(element->GetXmin(), 0, mostBits))
                       : 0;
  if (bits == 0 && type == ColumnType::Double) return {type, {.kind = AsFloat}};
  return {type, {.kind = Truncated, .bits = bits > 0 ? bits : usualBits}};
}

/// Not set for what is no number, such as an object's bits.
std::optional<Number> numberOfCode(int code, const TStreamerElement* element = nullptr) {
  using enum ColumnType;
  switch (code) {
    case Streamer::kBool: return Number{Bool};
    case Streamer::kChar: return Number{Int8};
    case Streamer::kUChar: return Number{UInt8};
    case Streamer::kShort: return Number{Int16};
    case Streamer::kUShort: return Number{UInt16};
    case Streamer::kCounter:
    case Streamer::kInt: return Number{Int32};
    case Streamer::kUInt: return Number{UInt32};
    case Streamer::kLong:
    case Streamer::kLong64: return Number{Int64};
    case Streamer::kULong:
    case Streamer::kULong64: return Number{UInt64};
    case Streamer::kFloat: return Number{Float};
    case Streamer::kDouble: return Number{Double};
    case Streamer::kFloat16: return packedNumber(Float, element);
    case Streamer::kDouble32: return packedNumber(Double, element);
    default: return std::nullopt;
  }
}

int codeOfName(const std::string& name) {
  const TDataType* type = gROOT->GetType(name.c_str());
  return type != nullptr ? type->GetType() : kOther_t;
}

/// The number inside a type's name, and how many vectors are round it.
std::pair<std::optional<Number>, int> lookInsideVectors(std::string name) {
  int depth = 0;
  for (; name.starts_with("vector<") || name.starts_with("ROOT::VecOps::RVec<"); ++depth)
    name.erase(0, name.find('<') + 1);
  return {numberOfCode(codeOfName(name.substr(0, name.find_first_of(",>")))), depth};
}

std::optional<Number> numberOfLeaf(const TLeaf& leaf) {
  if (leaf.IsA() == TLeafC::Class()) return std::nullopt;
  const int code = codeOfName(leaf.GetTypeName());
  if (code != Streamer::kFloat16 && code != Streamer::kDouble32) return numberOfCode(code);
  // The range is in the title, as in x[3]/d[0,pi/2,12]. Before ROOT 6.30 the title began at the d.
  std::string range = leaf.GetTitle();
  if (const std::size_t at = std::min(range.find("/d["), range.find("/f["));
      at != std::string::npos)
    range.erase(0, at + 1);
  const TStreamerElement element("leaf", range.c_str(), 0, code, leaf.GetTypeName());
  return numberOfCode(code, &element);
}

/// The bytes that some leaves have in each entry, if that is fixed.
int bytesOfLeaves(std::span<const TLeaf* const> leaves) {
  std::int64_t bytes = 0;
  for (const TLeaf* leaf : leaves) {
    const std::optional<Number> number = numberOfLeaf(*leaf);
    if (!number || leaf->GetLeafCount() != nullptr || leaf->GetLenStatic() < 0)
      return EntryLayout::varying;
    bytes += std::int64_t{leaf->GetLenStatic()} * number->packing.width(number->type);
  }
  return bytes <= INT32_MAX ? static_cast<int>(bytes) : EntryLayout::varying;
}

std::string plainNameOf(const TBranch& branch) {
  std::string name = branch.GetFullName().Data();
  name.erase(std::min(name.find('['), name.find_last_not_of('.') + 1));
  return name;
}

class LayoutFinder {
 public:
  explicit LayoutFinder(TreeLayout& layout)
      : branches_(layout.branches), sources_(layout.sources) {}

  void addAll(TBranch& branch) {
    for (TObject* inner : *branch.GetListOfBranches()) addAll(static_cast<TBranch&>(*inner));
    if (!branch.GetListOfBranches()->IsEmpty()) return;
    const std::string name = plainNameOf(branch);
    if (*branch.GetFileName() != '\0') {
      addUnreadable(name, Shape::Other, "of a branch in another file");
    } else if (auto* member = dynamic_cast<TBranchElement*>(&branch)) {
      addMember(*member, name);
    } else if (branch.IsA() == TBranch::Class()) {
      addLeaves(branch, name);
    } else {
      addUnreadable(name, Shape::Other, branch.GetClassName());
    }
  }

 private:
  void addLeaves(TBranch& branch, const std::string& name) {
    std::vector<const TLeaf*> leaves;
    for (const TObject* leaf : *branch.GetListOfLeaves())
      leaves.push_back(static_cast<const TLeaf*>(leaf));
    for (std::size_t index = 0; index < leaves.size(); ++index) {
      addLeaf(branch, *leaves[index],
              leaves.size() == 1 ? name : name + "." + leaves[index]->GetName(),
              {.before = bytesOfLeaves(std::span(leaves).first(index)),
               .after = bytesOfLeaves(std::span(leaves).subspan(index + 1))});
    }
  }

  // A string may take no bytes at all, so what follows one is found from the entry's end.
  void addLeaf(TBranch& branch, const TLeaf& leaf, const std::string& name, EntryLayout layout) {
    const std::optional<Number> number = numberOfLeaf(leaf);
    const TLeaf* count = leaf.GetLeafCount();
    const int length = leaf.GetLenStatic();
    const bool hasStart = layout.before != EntryLayout::varying,
               hasEnd = layout.after != EntryLayout::varying;
    if (!number || length <= 0) {
      addUnreadable(name, Shape::Other,
                    leaf.IsA() == TLeafC::Class() ? "string" : leaf.GetTypeName());
    } else if (count != nullptr ? !hasStart || !hasEnd : !hasStart && !hasEnd) {
      addUnreadable(name,
                    count != nullptr ? Shape::Jagged
                    : length > 1     ? Shape::Fixed
                                     : Shape::Scalar,
                    fmt::format("{} {} in a list of leaves that has others of varying size",
                                leaf.GetTypeName(), leaf.GetTitle()));
    } else if (count != nullptr) {
      layout.length = 0;
      layout.isList = true;
      const bool alone = count->GetBranch()->GetNleaves() == 1;
      addRows(branch, name, *number, layout, length,
              nameCounter(count, plainNameOf(*count->GetBranch()) +
                                     (alone ? "" : "." + std::string(count->GetName()))));
    } else {
      layout.length = length;
      layout.isList = length > 1;
      add(branch, name, *number, layout, "");
    }
  }

  void addMember(TBranchElement& branch, const std::string& name) {
    const int kind = branch.GetType(), code = branch.GetStreamerType();
    const bool inCollection =
        kind == TBranchElement::kClonesMemberNode || kind == TBranchElement::kSTLMemberNode;
    const bool isMember = kind == TBranchElement::kLeafNode && branch.GetID() >= 0;
    const bool isArray = code > Streamer::kOffsetL && code < Streamer::kOffsetP;
    const bool isPointer = code > Streamer::kOffsetP && code < Streamer::kObject;
    const std::optional<Number> number =
        numberOfMember(branch, isArray || isPointer ? code % Streamer::kOffsetL : code);
    const auto [inVector, depth] = lookInsideVectors(typeNameOf(branch));
    const auto* leaf = static_cast<const TLeaf*>(branch.GetListOfLeaves()->First());
    const int length = isArray && leaf != nullptr ? std::max(leaf->GetLenStatic(), 1) : 1;
    const EntryLayout list{.length = 0, .isList = true};
    if (const TBranch* count = branch.GetBranchCount(); inCollection && number && !isPointer) {
      addRows(branch, name, *number, list, length,
              count != nullptr ? nameCounter(count, plainNameOf(*count)) : "");
    } else if (kind <= TBranchElement::kLeafNode && inVector && depth == 1) {
      add(branch, name, *inVector, {.length = 0, .isList = true, .isVector = true}, "");
    } else if (isMember && number && isPointer) {
      // A byte says whether the pointer is null.
      add(branch, name, *number, {.length = 0, .isList = true, .before = 1}, "");
    } else if (isMember && number) {
      add(branch, name, *number, {.length = length, .isList = isArray}, "");
    } else {
      addUnreadable(name, number || (inVector && depth > 0) ? Shape::Jagged : Shape::Other,
                    shownTypeOf(branch, inCollection, isArray || isPointer));
    }
  }

  static std::string typeNameOf(const TBranchElement& branch) {
    return branch.GetTypeName() != nullptr ? branch.GetTypeName() : branch.GetClassName();
  }

  static std::string shownTypeOf(const TBranchElement& branch, bool inCollection, bool isList) {
    return fmt::format(
        "{}{}{}",
        branch.GetStreamerType() == Streamer::kBits ? "TObject::fBits" : typeNameOf(branch),
        inCollection ? "[]" : "", isList ? "[]" : "");
  }

  static std::optional<Number> numberOfMember(const TBranchElement& branch, int code) {
    if (code != Streamer::kFloat16 && code != Streamer::kDouble32) return numberOfCode(code);
    const TStreamerInfo* info = branch.GetInfo();
    if (info == nullptr || branch.GetID() < 0 ||
        branch.GetID() >= info->GetElements()->GetEntriesFast())
      throw Error(fmt::format("it does not describe the class of branch '{}'", branch.GetName()));
    return numberOfCode(code, info->GetElement(branch.GetID()));
  }

  /// Adds a list whose rows have `stride` values each, as a branch for each of them.
  void addRows(TBranch& branch, const std::string& name, const Number& number, EntryLayout layout,
               int stride, const std::string& counter) {
    if (stride > ElementChoice::mostElements) {
      addUnreadable(name, Shape::Jagged, fmt::format("{}[][{}]", typeName(number.type), stride));
      return;
    }
    for (int element = 0; element < stride; ++element) {
      layout.choice = {stride, element};
      add(branch, stride > 1 ? fmt::format("{}_{}", name, element) : name, number, layout, counter);
    }
  }

  void add(TBranch& branch, const std::string& name, const Number& number, EntryLayout layout,
           const std::string& counter) {
    layout.type = number.type;
    layout.packing = number.packing;
    const Shape shape = !layout.isList      ? Shape::Scalar
                        : layout.length > 0 ? Shape::Fixed
                                            : Shape::Jagged;
    branches_.push_back({name, shape, number.type, counter, std::max(layout.length, 1)});
    sources_.push_back({&branch, layout});
  }

  void addUnreadable(const std::string& name, Shape shape, const std::string& type) {
    branches_.push_back(
        {.name = name, .shape = shape, .otherType = type.empty() ? "of an object" : type});
    sources_.emplace_back();
  }

  /// Two counters may have one name in the file, but not here.
  const std::string& nameCounter(const void* counter, std::string name) {
    if (!counters_.contains(counter)) {
      while (!counterNames_.insert(name).second) name += '_';
    }
    return counters_.emplace(counter, name).first->second;
  }

  std::vector<io::Branch>& branches_;
  std::vector<TreeLayout::Source>& sources_;
  std::map<const void*, std::string> counters_;
  std::set<std::string> counterNames_;
};

}  // namespace

TreeLayout::TreeLayout(TTree& tree) {
  LayoutFinder finder(*this);
  // ROOT lets two branches have one name. The second `Jet` and its members become `Jet_2`.
  std::map<std::string, int> uses;
  for (TObject* branch : *tree.GetListOfBranches()) {
    const std::size_t before = branches.size();
    finder.addAll(static_cast<TBranch&>(*branch));
    const int use = ++uses[branch->GetName()];
    for (io::Branch& added : std::span(branches).subspan(before)) {
      if (use > 1)
        added.name.insert(std::min(added.name.find('.'), added.name.size()),
                          fmt::format("_{}", use));
    }
  }
}

}  // namespace convoy::root_format
