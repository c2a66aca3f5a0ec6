#include "hdf5/chunk_index.hpp"

#include <algorithm>
#include <bit>

namespace convoy::hdf5 {

namespace {

/// A node of the tree, as it lies in a file with addresses of 8 bytes. Other sizes of address and
/// of node can be had, but fail the checks below and so are left to the library.
struct TreeNode {
  struct Entry {
    std::uint32_t bytes, skippedFilters;
    std::uint64_t firstValue, zero;
    std::uint64_t address;  ///< Of a chunk at level 0, and otherwise of the node below.
  };

  TreeNode(const RawFile& file, std::uint64_t address) {
    file.read(address, std::as_writable_bytes(std::span(this, 1)));
  }

  bool listsChunks() const {
    return std::string_view(signature.data(), signature.size()) == "TREE\1" &&
           used <= entries.size();
  }
  bool isRoot() const { return left == HADDR_UNDEF && right == HADDR_UNDEF; }

  std::array<char, 5> signature;
  std::uint8_t level;
  std::uint16_t used;
  std::uint64_t left, right;
  std::array<Entry, 64> entries;
};
static_assert(std::endian::native == std::endian::little);

constexpr int aboveAnyLevel = 256;
/// A search reads a node of each level, and each read takes as long as an answer of the library.
constexpr std::size_t chunksWorthASearch = 4;

}  // namespace

void ChunkIndex::locate(std::int64_t first, std::span<Located> extents) {
  std::call_once(treeSought_, [&] { findTree(); });
  if (root_ && extents.size() >= chunksWorthASearch) {
    searchTree(*root_, aboveAnyLevel, first, extents);
  } else {
    askLibrary(first, extents);
  }
}

// The library does not tell where the root is, but reads it first when it looks for a chunk.
void ChunkIndex::findTree() {
  const Lock lock;
  const Located expected = file_.locateChunk(dataset_, 0);
  const std::optional<Extent> node = file_.firstNodeRead();
  if (!expected || !node || node->size < sizeof(TreeNode) ||
      !TreeNode(file_, node->address).isRoot())
    return;
  Located found;
  searchTree(node->address, aboveAnyLevel, 0, {&found, 1});
  if (found == expected) root_ = node->address;
}

// The library's lock is taken once for all chunks, since threads that take turns with it for each
// small chunk spend most of their time in handing it over.
void ChunkIndex::askLibrary(std::int64_t first, std::span<Located> extents) {
  const std::scoped_lock lock(recentMutex_);
  std::optional<Lock> library;
  for (std::int64_t chunk = first; Located & extent : extents) {
    RecentChunk& known = recent_[chunk % recent_.size()];
    if (known.chunk != chunk) {
      if (!library) library.emplace();
      known = {chunk, file_.locateChunk(dataset_, chunk * chunkSize_)};
    }
    extent = known.extent;
    ++chunk;
  }
}

// Each call goes down a level and has chunks of its own, so a damaged tree cannot keep it busy.
void ChunkIndex::searchTree(std::uint64_t address, int levelAbove, std::int64_t first,
                            std::span<Located> extents) const {
  const TreeNode node(file_, address);
  if (!node.listsChunks() || node.level >= levelAbove) return;
  std::int64_t end = std::ssize(extents);  // The extents from here on belong to later entries.
  for (int index = node.used - 1; index >= 0 && end > 0; --index) {
    const TreeNode::Entry& entry = node.entries[index];
    if (std::cmp_greater_equal(entry.firstValue, (first + end) * chunkSize_)) continue;
    const std::int64_t place = static_cast<std::int64_t>(entry.firstValue) / chunkSize_ - first,
                       start = std::max<std::int64_t>(place, 0);
    const std::uint64_t target = file_.baseAddress() + entry.address;
    if (node.level > 0) {
      searchTree(target, node.level, first + start, extents.subspan(start, end - start));
    } else if (place >= 0 && entry.skippedFilters == 0 && entry.bytes > 0) {
      extents[place] = {target, entry.bytes};
    }
    end = start;
  }
}

}  // namespace convoy::hdf5
