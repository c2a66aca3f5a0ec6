#pragma once

#include "batch/job_state.hpp"

namespace convoy::detail {

/// The products of one batch. Each has an arena, so that it can be moved in one copy, and a
/// `TableRef` for each event that says where in the arena it lies.
class ProductStore {
 public:
  explicit ProductStore(JobState& job);

  /// `forecastEvents` is as for `Arena::open`.
  void open(Card& card, int events, int forecastEvents, std::deque<StreamRecorder>& streams);
  /// Destroys what is left. All streams must have drained. Returns the bytes that were used.
  std::size_t close() noexcept;
  /// Gives up a product's memory before the batch ends, to `heir` or else to the pool.
  void release(int product, SpareBlocks* heir) { releasedBytes_ += arenas_[product].close(heir); }

  Arena& arena(int product) { return arenas_[product]; }
  TableRef* refs(int product) const { return firstRefs_[product]; }
  /// Of a table that was made for all its events at once. Empty for any other.
  std::vector<std::int64_t>& offsets(int product) { return offsets_[product]; }
  /// Makes `scope` read and allocate here.
  void attach(Scope& scope) const {
    scope.refs = firstRefs_.data();
    scope.allocators = allocators_.data();
  }

 private:
  JobState& job_;
  // All by product.
  std::vector<Arena> arenas_;
  std::vector<std::vector<TableRef>> refs_;
  std::vector<TableRef*> firstRefs_;
  std::vector<std::vector<std::int64_t>> offsets_;
  std::vector<BumpAllocator*> allocators_;
  std::atomic<std::size_t> releasedBytes_ = 0;
};

// The rules for making a product, which hold for conditions too.

inline void checkNotMade(const OutputSpec& output, const TableRef& ref) {
  if (ref.data != nullptr) throw Error("product '" + output.name + "' was made twice");
}

inline std::string notMade(const OutputSpec& output) {
  return "product '" + output.name +
         "' was not made; make every output for every event, if need be empty";
}

}  // namespace convoy::detail
