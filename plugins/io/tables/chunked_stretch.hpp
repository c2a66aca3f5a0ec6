#pragma once

#include <algorithm>
#include <numeric>

#include "io/tables/chunked_file.hpp"

namespace convoy::io {

using UnpackedChunk = std::shared_ptr<const Values>;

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
                 [&](const Values& chunk, std::int64_t first, std::int64_t end) {
                   const std::int64_t shift = *last - chunk.offsetOf(first);
                   std::int64_t* next = std::exchange(last, last + (end - first)) + 1;
                   if (chunk.offsets.empty()) {
                     std::iota(next, last + 1, first + 1 + shift);
                   } else {
                     std::transform(&chunk.offsets[first] + 1, &chunk.offsets[end] + 1, next,
                                    [=](std::int64_t offset) { return offset + shift; });
                   }
                 });
  }

  std::int64_t countValues(std::size_t branch, std::int64_t from,
                           std::int64_t events) const override {
    std::int64_t all = 0;
    forEachChunk(branch, from, events,
                 [&](const Values& chunk, std::int64_t first, std::int64_t end) {
                   all += chunk.offsetOf(end) - chunk.offsetOf(first);
                 });
    return all;
  }

  void readValues(std::span<const Target> targets, std::int64_t from,
                  std::int64_t events) const override {
    for (const Target& target : targets) {
      const int width = byBranch_[target.branch].width;
      auto* next = static_cast<std::byte*>(target.values);
      forEachChunk(target.branch, from, events,
                   [&](const Values& chunk, std::int64_t first, std::int64_t end) {
                     const std::byte* bytes = chunk.bytes.data();
                     next = std::copy(bytes + chunk.offsetOf(first) * width,
                                      bytes + chunk.offsetOf(end) * width, next);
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
      if (first < end) use(*chunk.unpacked->get(), first - chunk.first, end - chunk.first);
    }
  }

  std::vector<Chunks> byBranch_;
};

}  // namespace convoy::io
