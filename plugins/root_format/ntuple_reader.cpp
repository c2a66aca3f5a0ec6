#include "root_format/ntuple_reader.hpp"

#include <algorithm>

namespace convoy::root_format {

namespace {

using Shape = io::Branch::Shape;

std::optional<ColumnType> typeOfField(const std::string& name) {
  using enum ColumnType;
  static const std::map<std::string, ColumnType> types{
      {"bool", Bool},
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
      {"double", Double},
      {"ROOT::RNTupleCardinality<std::uint32_t>", UInt32},
      {"ROOT::RNTupleCardinality<std::uint64_t>", UInt64}};
  const auto found = types.find(name);
  return found != types.end() ? std::optional(found->second) : std::nullopt;
}

}  // namespace

NtupleReader::NtupleReader(int descriptor, std::string name)
    : path_("/proc/self/fd/" + std::to_string(descriptor)),
      name_(std::move(name)),
      first_(open()),
      layout_(first_->GetDescriptor()) {
  for (const ROOT::RFieldDescriptor& field : layout_.GetTopLevelFields()) {
    // An import from a TTree keeps its lists in these, and shows each under its old name as well.
    if (!field.GetFieldName().starts_with("_collection"))
      addBranches(field, field.GetFieldName(), Shape::Scalar, {}, "");
  }
  for (const ROOT::RClusterDescriptor& cluster : layout_.GetClusterIterable()) {
    const auto first = static_cast<std::int64_t>(cluster.GetFirstEntryIndex());
    clusters_.push_back(
        {cluster.GetId(), first, first + static_cast<std::int64_t>(cluster.GetNEntries())});
  }
  std::ranges::sort(clusters_, {},
                    [](const Cluster& cluster) { return std::pair(cluster.end, cluster.first); });
}

std::unique_ptr<NtupleReader> NtupleReader::tryToOpen(int descriptor, const std::string& name) try {
  return std::make_unique<NtupleReader>(descriptor, name);
} catch (const ROOT::RException&) {
  return nullptr;
}

std::unique_ptr<ROOT::RNTupleReader> NtupleReader::open() const {
  // Convoy's workers do the reading ahead, of just the pages that they need.
  ROOT::RNTupleReadOptions options;
  options.SetClusterCache(ROOT::RNTupleReadOptions::EClusterCache::kOff);
  options.SetUseImplicitMT(ROOT::RNTupleReadOptions::EImplicitMT::kOff);
  return ROOT::RNTupleReader::Open(name_, path_, options);
}

void NtupleReader::addBranches(const ROOT::RFieldDescriptor& field, const std::string& name,
                               Shape shape, Leaf leaf, const std::string& listType) {
  const std::string& type = field.GetTypeName();
  const std::vector<Id>& members = field.GetLinkIds();
  const bool isCollection = field.GetStructure() == ROOT::ENTupleStructure::kCollection;
  const bool isArray = field.GetNRepetitions() > 0;
  const auto goInside = [&](Shape inner) {
    addBranches(layout_.GetFieldDescriptor(members[0]), name, inner, leaf,
                listType.empty() ? type : listType);
  };
  if (const std::optional<ColumnType> number = typeOfField(type)) {
    leaf.field = field.GetId();
    branches_.push_back({name, shape, *number});
    leaves_.push_back(leaf);
  } else if (field.GetStructure() == ROOT::ENTupleStructure::kRecord) {
    for (const ROOT::RFieldDescriptor& member : layout_.GetFieldIterable(field)) {
      const bool isBaseClass = member.GetFieldName().starts_with(':');
      addBranches(member, isBaseClass ? name : name + "." + member.GetFieldName(), shape, leaf, "");
    }
  } else if (members.size() == 1 && isCollection && shape == Shape::Scalar) {
    leaf.collection = field.GetId();
    goInside(Shape::Jagged);
  } else if (members.size() == 1 && isArray && shape != Shape::Jagged) {
    leaf.length *= static_cast<std::int64_t>(field.GetNRepetitions());
    goInside(Shape::Fixed);
  } else {
    branches_.push_back({.name = name,
                         .otherType = !listType.empty()        ? listType
                                      : shape == Shape::Scalar ? type
                                                               : type + "[]"});
    leaves_.emplace_back();
  }
}

/// A column may have several forms, of which each cluster uses one.
std::int64_t NtupleReader::valuesIn(const Cluster& cluster, const Leaf& leaf) const {
  const ROOT::RClusterDescriptor& stored = layout_.GetClusterDescriptor(cluster.id);
  ROOT::NTupleSize_t most = 0;
  for (const ROOT::RColumnDescriptor& column : layout_.GetColumnIterable(leaf.field)) {
    if (stored.ContainsColumn(column.GetPhysicalId()))
      most = std::max(most, stored.GetColumnRange(column.GetPhysicalId()).GetNElements());
  }
  return static_cast<std::int64_t>(most);
}

io::ChunkFinder NtupleReader::chunksOf(int branch) const {
  return [this, branch](std::int64_t event) -> io::Chunk {
    const auto found = std::ranges::upper_bound(clusters_, event, {}, &Cluster::end);
    if (found == clusters_.end())
      throw Error("its clusters have fewer events than its footer says");
    const Cluster cluster = *found;
    const std::int64_t events = cluster.end - cluster.first;
    const std::int64_t values = std::max(valuesIn(cluster, leaves_[branch]), events);
    const std::int64_t step =
        (events - 1) / (1 + values / (io::Chunk::usualBytes / std::int64_t{sizeof(double)})) + 1;
    const std::int64_t first = event - (event - cluster.first) % step,
                       end = std::min(first + step, cluster.end);
    return {first, end, [=, this](io::Values& into) { unpack(branch, cluster, first, end, into); }};
  };
}

void NtupleReader::unpack(int branch, const Cluster& cluster, std::int64_t first, std::int64_t end,
                          io::Values& values) const {
  const auto loan = readers_.take();
  if (*loan == nullptr) *loan = open();
  ROOT::RNTupleReader& reader = **loan;
  const Leaf& leaf = leaves_[branch];
  const Shape shape = branches_[branch].shape;

  std::int64_t firstValue = (first - cluster.first) * leaf.length;
  values.offsets.assign(shape == Shape::Scalar ? 0 : 1, 0);
  std::optional<ROOT::RNTupleCollectionView> lists;
  if (shape == Shape::Jagged) {
    lists.emplace(reader.GetCollectionView(leaf.collection));
    firstValue =
        static_cast<std::int64_t>((*lists->GetCollectionRange(first).begin()).GetIndexInCluster());
  }
  for (std::int64_t event = first; event < end && shape != Shape::Scalar; ++event) {
    const std::int64_t length =
        lists ? static_cast<std::int64_t>(lists->GetCollectionRange(event).size()) : leaf.length;
    io::checkListLength(length);
    values.offsets.push_back(values.offsets.back() + length);
  }

  const std::int64_t count = values.offsetOf(end - first);
  if (count > 0 && (firstValue < 0 || firstValue > valuesIn(cluster, leaf) - count))
    throw Error("its lists are longer than its values");
  values.bytes.resize(count * widthOf(branches_[branch].type));
  if (count == 0) return;
  auto view = reader.GetView<void>(leaf.field);
  auto bulk = view.CreateBulk();
  bulk.AdoptBuffer(values.bytes.data(), count);
  bulk.ReadBulk(ROOT::RNTupleLocalIndex(cluster.id, firstValue), nullptr, count);
}

}  // namespace convoy::root_format
