#include "root_format/tree_reader.hpp"

#include <TBasket.h>
#include <TBranchElement.h>
#include <TBuffer.h>
#include <TLeafC.h>
#include <TROOT.h>
#include <TTree.h>
#include <TVirtualStreamerInfo.h>
#include <algorithm>
#include <fmt/format.h>
#include <map>

#include "root_format/root_file.hpp"

namespace convoy::root_format {

namespace {

using Streamer = TVirtualStreamerInfo;

/// Not set for what is no plain number on the disk, such as a `Float16_t` or an object's bits.
std::optional<ColumnType> typeOfCode(int code) {
  using enum ColumnType;
  switch (code) {
    case Streamer::kBool: return Bool;
    case Streamer::kChar: return Int8;
    case Streamer::kUChar: return UInt8;
    case Streamer::kShort: return Int16;
    case Streamer::kUShort: return UInt16;
    case Streamer::kCounter:
    case Streamer::kInt: return Int32;
    case Streamer::kUInt: return UInt32;
    case Streamer::kLong:
    case Streamer::kLong64: return Int64;
    case Streamer::kULong:
    case Streamer::kULong64: return UInt64;
    case Streamer::kFloat: return Float;
    case Streamer::kDouble: return Double;
    default: return std::nullopt;
  }
}

std::optional<ColumnType> typeOfName(const std::string& name) {
  const TDataType* type = gROOT->GetType(name.c_str());
  return type != nullptr ? typeOfCode(type->GetType()) : std::nullopt;
}

/// Not set unless `name` is that of a vector of numbers.
std::optional<ColumnType> typeInVector(const std::string& name) {
  for (const std::string_view lead : {"vector<", "ROOT::VecOps::RVec<"}) {
    if (name.starts_with(lead))
      return typeOfName(name.substr(lead.size(), name.find_first_of(",>") - lead.size()));
  }
  return std::nullopt;
}

/// A tree that was saved while it was being filled has its last baskets inside itself.
std::function<void(io::Values&)> unpackerOfLast(TBranch& branch, std::int64_t entries,
                                                const EntryLayout& layout) {
  const Messages messages;
  TBasket* held = branch.GetBasket(branch.GetWriteBasket());
  messages.require(held != nullptr && held->GetBufferRef() != nullptr);
  if (held->GetNevBuf() != entries || held->GetKeylen() < 0 ||
      held->GetLast() < held->GetKeylen() || held->GetLast() > held->GetBufferRef()->BufferSize())
    throw Error("its last basket is damaged");
  const auto* bytes = reinterpret_cast<const std::byte*>(held->GetBufferRef()->Buffer());
  const std::vector<std::byte> data(bytes + held->GetKeylen(), bytes + held->GetLast());
  std::vector<std::uint32_t> starts;
  if (const int* offsets = held->GetEntryOffset()) {
    for (const std::uint32_t offset : std::span(offsets, entries))
      starts.push_back(offset - held->GetKeylen());
  }
  return [=](io::Values& values) { Basket(data, starts, entries, values).decode(layout); };
}

}  // namespace

TreeReader::TreeReader(TTree& tree, ReadBytes read)
    : read_(std::move(read)),
      events_(tree.GetEntries()),
      fileBytes_(tree.GetCurrentFile()->GetSize()) {
  // ROOT lets two branches have one name. The second `Jet` and its members become `Jet_2`.
  std::map<std::string, int> uses;
  for (TObject* branch : *tree.GetListOfBranches()) {
    const std::size_t before = branches_.size();
    addAll(static_cast<TBranch&>(*branch));
    const int use = ++uses[branch->GetName()];
    for (io::Branch& added : std::span(branches_).subspan(before)) {
      if (use > 1)
        added.name.insert(std::min(added.name.find('.'), added.name.size()),
                          fmt::format("_{}", use));
    }
  }
}

void TreeReader::addAll(TBranch& branch) {
  for (TObject* inner : *branch.GetListOfBranches()) addAll(static_cast<TBranch&>(*inner));
  if (!branch.GetListOfBranches()->IsEmpty()) return;
  std::string name = branch.GetFullName().Data();
  name.erase(std::min(name.find('['), name.find_last_not_of('.') + 1));
  if (*branch.GetFileName() != '\0') {
    addUnreadable(name, "of a branch in another file");
  } else if (auto* member = dynamic_cast<TBranchElement*>(&branch)) {
    addMember(*member, name);
  } else if (branch.IsA() == TBranch::Class()) {
    addLeaves(branch, name);
  } else {
    addUnreadable(name, branch.GetClassName());
  }
}

void TreeReader::addLeaves(TBranch& branch, const std::string& name) {
  const bool alone = branch.GetNleaves() == 1;
  bool placeIsKnown = true;
  int offset = 0;
  for (const TObject* object : *branch.GetListOfLeaves()) {
    const auto& leaf = static_cast<const TLeaf&>(*object);
    const std::string own = alone ? name : name + "." + leaf.GetName();
    const bool isText = leaf.IsA() == TLeafC::Class(), varies = leaf.GetLeafCount() != nullptr;
    const std::optional<ColumnType> type = typeOfName(leaf.GetTypeName());
    const int length = leaf.GetLenStatic();
    placeIsKnown &= type && !isText && length > 0 && (!varies || (alone && length == 1));
    if (!placeIsKnown || !type) {
      addUnreadable(own, isText ? "string"
                                : fmt::format("{} {}{}", leaf.GetTypeName(), leaf.GetTitle(),
                                              alone ? "" : " in a list of leaves"));
      continue;
    }
    add(branch, own, *type,
        {.length = varies ? 0 : length, .isList = varies || length > 1, .offset = offset});
    if (varies) branches_.back().lengthsFrom = leaf.GetLeafCount();
    offset += length * widthOf(*type);
  }
}

void TreeReader::addMember(TBranchElement& branch, const std::string& name) {
  const int kind = branch.GetType(), code = branch.GetStreamerType();
  const bool inCollection =
      kind == TBranchElement::kClonesMemberNode || kind == TBranchElement::kSTLMemberNode;
  const bool isArray = code > Streamer::kOffsetL && code < Streamer::kOffsetP;
  const std::string typeName =
      branch.GetTypeName() != nullptr ? branch.GetTypeName() : branch.GetClassName();
  const auto number = typeOfCode(isArray ? code - Streamer::kOffsetL : code);
  const auto inVector = typeInVector(typeName);
  const auto* leaf = static_cast<const TLeaf*>(branch.GetListOfLeaves()->First());
  if (inCollection && number && !isArray) {
    add(branch, name, *number, {.length = 0, .isList = true});
  } else if (kind <= TBranchElement::kLeafNode && inVector) {
    add(branch, name, *inVector, {.length = 0, .isList = true, .isVector = true});
  } else if (kind == TBranchElement::kLeafNode && number && branch.GetID() >= 0 &&
             leaf != nullptr) {
    add(branch, name, *number, {.length = isArray ? leaf->GetLenStatic() : 1, .isList = isArray});
  } else {
    addUnreadable(name,
                  fmt::format("{}{}{}", code == Streamer::kBits ? "TObject::fBits" : typeName,
                              inCollection ? "[]" : "",
                              code > Streamer::kOffsetL && code < Streamer::kObject ? "[]" : ""));
  }
}

void TreeReader::add(TBranch& branch, const std::string& name, ColumnType type,
                     EntryLayout layout) {
  using enum io::Branch::Shape;
  layout.width = widthOf(type);
  branches_.push_back({name, !layout.isList ? Scalar : layout.length > 0 ? Fixed : Jagged, type});
  sources_.push_back({&branch, layout});
}

void TreeReader::addUnreadable(const std::string& name, const std::string& type) {
  branches_.push_back({.name = name, .otherType = type});
  sources_.emplace_back();
}

io::ChunkFinder TreeReader::chunksOf(int branch) const {
  return [this, source = sources_[branch]](std::int64_t event) -> io::Chunk {
    TBranch& stored = *source.branch;
    const int onDisk = stored.GetWriteBasket();
    const std::span<const Long64_t> firsts(stored.GetBasketEntry(),
                                           std::min(onDisk + 1, stored.GetMaxBaskets()));
    const auto index =
        static_cast<int>(std::ranges::upper_bound(firsts, event) - firsts.begin()) - 1;
    if (index < 0 || event >= stored.GetEntries())
      throw Error(fmt::format("it has {} entries, and the tree {}", stored.GetEntries(), events_));
    const std::int64_t first = firsts[index], end = index + 1 < std::ssize(firsts)
                                                        ? firsts[index + 1]
                                                        : stored.GetEntries();
    if (index == onDisk) return {first, end, unpackerOfLast(stored, end - first, source.layout)};
    const std::int64_t offset = stored.GetBasketSeek(index), bytes = stored.GetBasketBytes()[index];
    if (offset <= 0 || bytes <= 0 || offset > fileBytes_ - bytes)
      throw Error("a basket lies outside the file");
    const auto readRecord = [=, this] {
      // Fresh memory for each basket would have to be mapped and cleared each time.
      thread_local std::vector<std::byte> record;
      record.resize(bytes);
      read_(offset, record);
      return std::span(record);
    };
    return {.first = first,
            .end = end,
            .unpack =
                [=](io::Values& values) {
                  Basket(readRecord(), end - first, values).decode(source.layout);
                },
            .unpackWithoutOffsets =
                [=](io::Values& values) {
                  return unpackWithoutStarts(readRecord(), end - first, source.layout.width,
                                             values);
                }};
  };
}

}  // namespace convoy::root_format
