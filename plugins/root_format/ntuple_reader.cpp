#include "root_format/ntuple_reader.hpp"

#include <algorithm>
#include <numeric>

#include "io/pool.hpp"
#include "io/tables/conversion.hpp"
#include "root_format/ntuple_layout.hpp"
#include "root_format/ntuple_pages.hpp"

namespace convoy::root_format {

namespace {

class NtupleReader final : public EventsReader {
 public:
  explicit NtupleReader(std::unique_ptr<PageSource> pages)
      : first_(std::move(pages)),
        ntuple_(first_->GetSharedDescriptorGuard().GetRef()),
        layout_(ntuple_) {
    for (const ROOT::RClusterDescriptor& cluster : ntuple_.GetClusterIterable()) {
      const auto first = static_cast<std::int64_t>(cluster.GetFirstEntryIndex());
      clusters_.push_back(
          {cluster.GetId(), first, first + static_cast<std::int64_t>(cluster.GetNEntries())});
    }
    std::ranges::sort(clusters_, {},
                      [](const Cluster& cluster) { return std::pair(cluster.end, cluster.first); });
  }

  std::int64_t events() const override { return static_cast<std::int64_t>(ntuple_.GetNEntries()); }
  const std::vector<io::Branch>& branches() const override { return layout_.branches; }

  io::ChunkFinder chunksOf(int branch) const override {
    return [this, branch](std::int64_t event) -> io::Chunk {
      const auto found = std::ranges::upper_bound(clusters_, event, {}, &Cluster::end);
      if (found == clusters_.end())
        throw Error("its clusters have fewer events than its footer says");
      const Cluster cluster = *found;
      const std::int64_t events = cluster.end - cluster.first;
      const std::int64_t values =
          std::max(columnOf(cluster, layout_.leaves[branch].field).size(), events);
      const std::int64_t step =
          (events - 1) / (1 + values / (io::Chunk::usualBytes / std::int64_t{sizeof(double)})) + 1;
      const std::int64_t first = event - (event - cluster.first) % step,
                         end = std::min(first + step, cluster.end);
      return {first, end,
              [=, this](io::Values& into) { unpack(branch, cluster, first, end, into); }};
    };
  }

  void addExtents(int branch, std::int64_t first, std::int64_t end,
                  std::vector<io::Extent>& extents) const override {
    const NtupleLayout::Leaf& leaf = layout_.leaves[branch];
    for (auto cluster = std::ranges::upper_bound(clusters_, first, {}, &Cluster::end);
         cluster != clusters_.end() && cluster->first < end; ++cluster) {
      columnOf(*cluster, leaf.field).addExtents(extents);
      if (leaf.collection != ROOT::kInvalidDescriptorId)
        columnOf(*cluster, leaf.collection).addExtents(extents);
    }
  }

 private:
  struct Cluster {
    ROOT::DescriptorId_t id;
    std::int64_t first, end;
  };

  ClusterColumn columnOf(const Cluster& cluster, ROOT::DescriptorId_t field) const {
    return {ntuple_, cluster.id, field};
  }

  /// Sets the offsets of the events, and returns the place of their first value in the cluster.
  std::int64_t findLists(PageSource& pages, int branch, const Cluster& cluster, std::int64_t first,
                         std::int64_t events, std::vector<std::int64_t>& offsets) const {
    const NtupleLayout::Leaf& leaf = layout_.leaves[branch];
    if (leaf.collection == ROOT::kInvalidDescriptorId) {
      offsets.resize(layout_.branches[branch].isScalar() ? 0 : events + 1);
      for (std::int64_t event = 0; event < std::ssize(offsets); ++event)
        offsets[event] = event * leaf.length;
      return first * leaf.length;
    }
    offsets = columnOf(cluster, leaf.collection).readOffsets(pages, first, events);
    const std::int64_t start = offsets[0];
    if (std::ranges::any_of(
            offsets, [](std::int64_t offset) { return offset < 0 || offset > INT64_MAX >> 16; }))
      throw Error("its lists are longer than its values");
    for (std::int64_t event = 0; event < events; ++event)
      io::checkListLength(offsets[event + 1] - offsets[event]);
    for (std::int64_t& offset : offsets) offset = (offset - start) * leaf.length;
    return start * leaf.length;
  }

  void unpack(int branch, const Cluster& cluster, std::int64_t first, std::int64_t end,
              io::Values& values) const {
    const auto loan = sources_.take();
    if (*loan == nullptr) *loan = first_->Clone();
    PageSource& pages = **loan;
    const NtupleLayout::Leaf& leaf = layout_.leaves[branch];
    const ColumnType type = layout_.branches[branch].type;
    const std::int64_t firstValue =
        findLists(pages, branch, cluster, first - cluster.first, end - first, values.offsets);
    const std::int64_t count = values.offsetOf(end - first);
    const ClusterColumn column = columnOf(cluster, leaf.field);
    if (count > column.size()) throw Error("its lists are longer than its values");
    values.bytes.resize(count * widthOf(type));
    if (leaf.isSize) {
      std::vector<std::int64_t> sizes = column.readOffsets(pages, firstValue, count);
      std::adjacent_difference(sizes.begin(), sizes.end(), sizes.begin());
      if (io::convert(ColumnType::Int64, sizes.data() + 1, count, type, values.bytes.data()))
        throw Error("the size of a collection does not fit its type");
    } else {
      column.readValues(pages, type, firstValue, count, values.bytes.data());
    }
    if (leaf.collection != ROOT::kInvalidDescriptorId)
      ElementChoice{static_cast<int>(leaf.length), leaf.element}.apply(widthOf(type), values);
  }

  std::unique_ptr<PageSource> first_;  ///< It reads no pages, and so its descriptor never changes.
  const ROOT::RNTupleDescriptor& ntuple_;
  NtupleLayout layout_;
  std::vector<Cluster> clusters_;  ///< In the order of their events.
  /// Each is opened by the first thread that needs it.
  io::Pool<std::unique_ptr<PageSource>> sources_;
};

}  // namespace

std::unique_ptr<EventsReader> readNtuple(std::shared_ptr<const io::Bytes> bytes, const Keys& keys,
                                         const std::string& path) {
  return std::make_unique<NtupleReader>(openPages(std::move(bytes), keys, path));
}

}  // namespace convoy::root_format
