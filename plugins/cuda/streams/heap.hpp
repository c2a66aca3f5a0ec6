#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <vector>

#include <convoy/detail/device.hpp>

#include "cuda/streams/lifetimes.hpp"
#include "cuda/streams/spin_lock.hpp"

namespace convoy::cuda {

/// Serves `cudaMalloc` and its like from the GPU's pool. It takes *chunks* from the pool, and cuts
/// each into pieces of one size. A piece may outlive its event, its batch and its job. Any thread
/// may use a heap, and none is ever destroyed.
class Heap {
  struct Chunk;

 public:
  /// As CUDA aligns its allocations, which is what textures need.
  static constexpr std::size_t alignment = 512;

  struct Piece {
    std::byte* data = nullptr;
    std::size_t bytes = 0;
    detail::Space space = detail::Space::Device;
    Heap* heap = nullptr;
    Chunk* chunk = nullptr;
    std::uint64_t owner = 0;  ///< What `allocate` or `revive` was told.
  };

  /// `owner` is not 0. An `exact` piece has a chunk to itself. Throws `OutOfMemory`.
  void* allocate(detail::BlockSource& pool, detail::Space space, std::size_t bytes,
                 std::uint64_t owner, bool exact);
  /// Takes a piece back from the user, but does not yet hand it out again. Returns nothing for
  /// memory that is no heap's, and a piece without data for a pointer that CUDA would refuse.
  static std::optional<Piece> claim(const void* memory, Heap* likeliest);
  /// Gives a claimed piece to a user again.
  static void revive(const Piece& piece, std::uint64_t owner);
  /// No stream may still be using the claimed piece. A chunk that it leaves empty goes back to the
  /// pool, unless it is to be `kept` until `trim`.
  static void release(const Piece& piece, bool kept = false);

  /// Gives the empty chunks back to the pool.
  void trim();
  /// The job has ended. The chunks that are still in use leave the pool, and are freed with their
  /// last piece.
  void leavePool();

  struct Usage {
    std::size_t now, peak;
  };
  /// The bytes of the pieces in use. The peak starts again.
  Usage takeUsage();

 private:
  using SizeClass = std::pair<detail::Space, std::size_t>;
  struct Chunk {
    detail::MemoryBlock block;
    std::size_t pieceBytes;
    detail::BlockSource* pool;            ///< Null once the chunk has left it.
    std::shared_ptr<void> keeper;         ///< Set then.
    std::vector<std::uint64_t> owners{};  ///< By piece, for those ever used. 0 if no user has it.
    std::vector<std::size_t> released{};

    bool isEmpty() const { return released.size() == owners.size(); }
    bool hasRoom() const {
      return !released.empty() || (owners.size() + 1) * pieceBytes <= block.bytes;
    }
  };
  struct OfSize {
    std::vector<Chunk*> withRoom;
    std::size_t bytes = 0;
  };
  struct Directory;

  std::optional<Piece> claimHere(const void* memory);
  // These two need the lock.
  OfSize& add(const Chunk& chunk);
  void remove(Chunk& chunk);

  SpinLock lock_;
  std::map<const std::byte*, Chunk, std::greater<>> chunks_;
  std::map<SizeClass, OfSize> sizes_;
  Usage usage_{};
};

}  // namespace convoy::cuda
