#include "root_format/tree_reader.hpp"

#include <TBasket.h>
#include <TBuffer.h>
#include <TTree.h>
#include <algorithm>
#include <fmt/format.h>

#include "root_format/basket_checksums.hpp"
#include "root_format/tree_layout.hpp"

namespace convoy::root_format {

namespace {

/// The baskets of one branch.
struct Baskets {
  explicit Baskets(const TBranch& branch)
      : branch(branch),
        firsts(branch.GetBasketEntry(),
               std::clamp(branch.GetWriteBasket() + 1, 0, branch.GetMaxBaskets())) {}

  /// -1 if the first begins after that event.
  int indexOf(std::int64_t event) const {
    return static_cast<int>(std::ranges::upper_bound(firsts, event) - firsts.begin()) - 1;
  }
  std::int64_t endOf(int index) const {
    return index + 1 < std::ssize(firsts) ? firsts[index + 1] : branch.GetEntries();
  }
  /// Its offset is 0 if the basket lies inside the tree's own record.
  io::Extent extentOf(int index) const {
    if (index == branch.GetWriteBasket()) return {};
    return {branch.GetBasketSeek(index), branch.GetBasketBytes()[index]};
  }

  const TBranch& branch;
  std::span<const Long64_t> firsts;  ///< The first event of each.
};

/// A tree that was saved while it was being filled, or that lived in memory, has baskets inside
/// itself.
std::function<void(io::Values&)> unpackerOfInner(TBranch& branch, int index, std::int64_t entries,
                                                 const EntryLayout& layout) {
  const TObjArray& all = *branch.GetListOfBaskets();
  auto* held = static_cast<TBasket*>(index < all.GetSize() ? all.UncheckedAt(index) : nullptr);
  if (held == nullptr || held->GetBufferRef() == nullptr)
    throw Error("a basket is missing from the file");
  if (held->GetNevBuf() != entries || held->GetKeylen() < 0 ||
      held->GetLast() < held->GetKeylen() || held->GetLast() > held->GetBufferRef()->BufferSize())
    throw Error("a basket inside the tree is damaged");
  const auto* bytes = reinterpret_cast<const std::byte*>(held->GetBufferRef()->Buffer());
  const std::vector<std::byte> data(bytes + held->GetKeylen(), bytes + held->GetLast());
  std::vector<std::uint32_t> starts;
  if (const int* offsets = held->GetEntryOffset()) {
    for (const std::uint32_t offset : std::span(offsets, entries))
      starts.push_back(offset - held->GetKeylen());
  }
  return [=](io::Values& values) { Basket(data, starts, entries, values).decode(layout); };
}

class TreeReader final : public EventsReader {
 public:
  TreeReader(TTree& tree, const io::Bytes& bytes)
      : bytes_(bytes), events_(tree.GetEntries()), layout_(tree), checksums_(tree) {}

  std::int64_t events() const override { return events_; }
  const std::vector<io::Branch>& branches() const override { return layout_.branches; }

  io::ChunkFinder chunksOf(int branch) const override {
    return [this, branch](std::int64_t event) { return findChunk(layout_.sources[branch], event); };
  }

  void addExtents(int branch, std::int64_t first, std::int64_t end,
                  std::vector<io::Extent>& extents) const override {
    const Baskets baskets(*layout_.sources[branch].branch);
    for (int index = std::max(baskets.indexOf(first), 0), last = baskets.indexOf(end - 1);
         index <= last; ++index)
      extents.push_back(baskets.extentOf(index));
  }

 private:
  io::Chunk findChunk(const TreeLayout::Source& source, std::int64_t event) const {
    const Baskets baskets(*source.branch);
    const int index = baskets.indexOf(event);
    if (index < 0 || event >= source.branch->GetEntries())
      throw Error(
          fmt::format("it has {} entries, and the tree {}", source.branch->GetEntries(), events_));
    io::Chunk chunk{baskets.firsts[index], baskets.endOf(index), {}};
    const std::int64_t entries = chunk.end - chunk.first;
    const io::Extent extent = baskets.extentOf(index);
    const EntryLayout& layout = source.layout;
    if (extent.offset == 0) {
      chunk.unpack = unpackerOfInner(*source.branch, index, entries, layout);
      return chunk;
    }
    if (extent.offset < 0 || extent.size <= 0 || extent.offset > bytes_.size() - extent.size)
      throw Error("a basket lies outside the file");
    chunk.unpack = [=, this, &layout](io::Values& values) {
      Basket(readRecord(extent), entries, values).decode(layout);
    };
    return chunk;
  }

  std::span<const std::byte> readRecord(io::Extent extent) const {
    // Fresh memory for each basket would have to be mapped and cleared each time.
    thread_local std::vector<std::byte> record;
    record.resize(extent.size);
    bytes_.read(extent.offset, record);
    checksums_.verify(extent.offset, record);
    return record;
  }

  const io::Bytes& bytes_;
  std::int64_t events_;
  TreeLayout layout_;
  BasketChecksums checksums_;
};

}  // namespace

std::unique_ptr<EventsReader> readTree(TTree& tree, const io::Bytes& bytes) {
  return std::make_unique<TreeReader>(tree, bytes);
}

}  // namespace convoy::root_format
