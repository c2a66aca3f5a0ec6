#include "cuda/streams/heap.hpp"

#include <algorithm>
#include <bit>
#include <shared_mutex>

namespace convoy::cuda {

namespace {

constexpr std::size_t leastChunk = 64 << 10, largestSharedChunk = 64 << 20;

/// Few sizes keep few chunks partly used. Large pieces waste at most a quarter.
std::size_t roundPieceSize(std::size_t bytes) {
  const std::size_t step =
      std::max(std::bit_floor(bytes) / (bytes < leastChunk ? 1 : 4), Heap::alignment);
  return (bytes + step - 1) / step * step;
}

}  // namespace

/// Finds the heap of any piece.
struct Heap::Directory {
  std::shared_mutex mutex;
  std::map<const std::byte*, Heap*, std::greater<>> heaps;  ///< By the starts of their chunks.
};

void* Heap::allocate(detail::BlockSource& pool, detail::Space space, std::size_t bytes,
                     std::uint64_t owner, bool exact) {
  const std::size_t pieceBytes = exact ? bytes : roundPieceSize(bytes);
  const std::scoped_lock lock(lock_);
  OfSize* ofSize = &sizes_[{space, pieceBytes}];
  if (ofSize->withRoom.empty()) {
    // The chunks of a size double, so that a batch takes few.
    const std::size_t pieces =
        std::clamp(ofSize->bytes, leastChunk, largestSharedChunk) / pieceBytes;
    const detail::MemoryBlock block =
        pool.take(space, exact ? 0 : std::max(pieces, 1UL) * pieceBytes, pieceBytes);
    ofSize = &add({block, exact ? block.bytes : pieceBytes, &pool, {}});
  }
  Chunk& chunk = *ofSize->withRoom.back();
  std::size_t index = chunk.owners.size();
  if (chunk.released.empty()) {
    chunk.owners.push_back(owner);
  } else {
    chunk.owners[index = chunk.released.back()] = owner;
    chunk.released.pop_back();
  }
  if (!chunk.hasRoom()) ofSize->withRoom.pop_back();
  usage_.peak = std::max(usage_.peak, usage_.now += chunk.pieceBytes);
  return chunk.block.data + index * chunk.pieceBytes;
}

Heap::OfSize& Heap::add(const Chunk& chunk) {
  OfSize& ofSize = sizes_[{chunk.block.space, chunk.pieceBytes}];
  ofSize.bytes += chunk.block.bytes;
  ofSize.withRoom.push_back(&chunks_.emplace(chunk.block.data, chunk).first->second);
  const std::scoped_lock lock(forever<Directory>().mutex);
  forever<Directory>().heaps[chunk.block.data] = this;
  return ofSize;
}

std::optional<Heap::Piece> Heap::claim(const void* memory, Heap* likeliest) {
  if (likeliest != nullptr) {
    if (std::optional<Piece> piece = likeliest->claimHere(memory)) return piece;
  }
  auto& directory = forever<Directory>();
  std::shared_lock lock(directory.mutex);
  const auto found = directory.heaps.lower_bound(static_cast<const std::byte*>(memory));
  if (found == directory.heaps.end()) return std::nullopt;
  Heap& heap = *found->second;
  lock.unlock();
  return heap.claimHere(memory);
}

std::optional<Heap::Piece> Heap::claimHere(const void* memory) {
  const auto* address = static_cast<const std::byte*>(memory);
  const std::scoped_lock lock(lock_);
  const auto found = chunks_.lower_bound(address);
  if (found == chunks_.end()) return std::nullopt;
  Chunk& chunk = found->second;
  const std::size_t offset = address - chunk.block.data, index = offset / chunk.pieceBytes;
  if (offset >= chunk.block.bytes) return std::nullopt;
  if (offset % chunk.pieceBytes != 0 || index >= chunk.owners.size() || chunk.owners[index] == 0)
    return Piece{};
  return Piece{chunk.block.data + offset,
               chunk.pieceBytes,
               chunk.block.space,
               this,
               &chunk,
               std::exchange(chunk.owners[index], 0)};
}

void Heap::revive(const Piece& piece, std::uint64_t owner) {
  const std::scoped_lock lock(piece.heap->lock_);
  piece.chunk->owners[(piece.data - piece.chunk->block.data) / piece.bytes] = owner;
}

void Heap::release(const Piece& piece, bool kept) {
  Heap& heap = *piece.heap;
  Chunk& chunk = *piece.chunk;
  const std::scoped_lock lock(heap.lock_);
  if (chunk.pool != nullptr) {
    heap.usage_.now -= piece.bytes;
    if (!chunk.hasRoom()) heap.sizes_[{piece.space, piece.bytes}].withRoom.push_back(&chunk);
  }
  chunk.released.push_back((piece.data - chunk.block.data) / piece.bytes);
  if (chunk.isEmpty() && (!kept || chunk.pool == nullptr)) heap.remove(chunk);
}

void Heap::remove(Chunk& chunk) {
  const detail::MemoryBlock block = chunk.block;
  {
    const std::scoped_lock lock(forever<Directory>().mutex);
    forever<Directory>().heaps.erase(block.data);
  }
  if (chunk.pool != nullptr) {
    const auto ofSize = sizes_.find({block.space, chunk.pieceBytes});
    std::erase(ofSize->second.withRoom, &chunk);
    ofSize->second.bytes -= block.bytes;
    if (ofSize->second.bytes == 0) sizes_.erase(ofSize);
    chunk.pool->give(block);
  }
  chunks_.erase(block.data);
}

void Heap::trim() {
  const std::scoped_lock lock(lock_);
  for (auto next = chunks_.begin(); next != chunks_.end();) {
    if (Chunk& chunk = next++->second; chunk.isEmpty()) remove(chunk);
  }
}

void Heap::leavePool() {
  trim();
  const std::scoped_lock lock(lock_);
  for (auto& [start, chunk] : chunks_) {
    if (chunk.pool == nullptr) continue;
    chunk.keeper = chunk.pool->keep(start);
    std::exchange(chunk.pool, nullptr)->give(chunk.block);
  }
  sizes_.clear();
  usage_ = {};
}

Heap::Usage Heap::takeUsage() {
  const std::scoped_lock lock(lock_);
  return {usage_.now, std::exchange(usage_.peak, usage_.now)};
}

}  // namespace convoy::cuda
