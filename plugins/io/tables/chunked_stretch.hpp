#pragma once

#include <algorithm>
#include <numeric>

#include "io/tables/chunked_file.hpp"

namespace convoy::io {

struct UnpackedChunk {
  std::shared_ptr<const Values> values;
  std::shared_ptr<const Values> lists;  ///< Has the offsets. It may be of another branch.
};

struct PendingChunk {
  std::int64_t first, end;
  SharedWork<UnpackedChunk> unpacked;
};

/// Reading it unpacks what is not yet unpacked.
class ChunkedStretch final : public Stretch {
 public:
  struct Chunks {
    int width;  ///< Of a value.
    std::vector<PendingChunk> pending;
  };

  explicit ChunkedStretch(std::vector<Chunks> byBranch) : byBranch_(std::move(byBranch)) {}

  void readOffsets(std::size_t branch, std::int64_t from,
                   std::span<std::int64_t> offsets) const override {
    std::int64_t* last = offsets.data();
    forEachChunk(branch, from, std::ssize(offsets) - 1,
                 [&](const UnpackedChunk& chunk, std::int64_t first, std::int64_t end) {
                   const Values& lists = *chunk.lists;
                   const std::int64_t shift = *last - lists.offsetOf(first);
                   std::int64_t* next = std::exchange(last, last + (end - first)) + 1;
                   if (lists.offsets.empty()) {
                     std::iota(next, last + 1, first + 1 + shift);
                   } else {
                     std::transform(&lists.offsets[first] + 1, &lists.offsets[end] + 1, next,
                                    [=](std::int64_t offset) { return offset + shift; });
                   }
                 });
  }

  std::int64_t countValues(std::size_t branch, std::int64_t from,
                           std::int64_t events) const override {
    std::int64_t all = 0;
    forEachChunk(branch, from, events,
                 [&](const UnpackedChunk& chunk, std::int64_t first, std::int64_t end) {
                   all += chunk.lists->offsetOf(end) - chunk.lists->offsetOf(first);
                 });
    return all;
  }

  void readValues(std::span<const Target> targets, std::int64_t from,
                  std::int64_t events) const override {
    for (const Target& target : targets) {
      const int width = byBranch_[target.branch].width;
      auto* next = static_cast<std::byte*>(target.values);
      forEachChunk(target.branch, from, events,
                   [&](const UnpackedChunk& chunk, std::int64_t first, std::int64_t end) {
                     const std::byte* bytes = chunk.values->bytes.data();
                     next = std::copy(bytes + chunk.lists->offsetOf(first) * width,
                                      bytes + chunk.lists->offsetOf(end) * width, next);
                   });
    }
  }

 private:
  /// Calls `use(chunk, first, end)` for each chunk's share of the events, counted within the chunk.
  template <class Use>
  void forEachChunk(std::size_t branch, std::int64_t from, std::int64_t events,
                    const Use& use) const {
    for (const PendingChunk& chunk : byBranch_[branch].pending) {
      const std::int64_t first = std::max(from, chunk.first),
                         end = std::min(from + events, chunk.end);
      if (first < end) use(chunk.unpacked->get(), first - chunk.first, end - chunk.first);
    }
  }

  std::vector<Chunks> byBranch_;
};

}  // namespace convoy::io
