#include "io/tables/chunked_file.hpp"

#include <deque>
#include <fmt/format.h>

#include "io/pool.hpp"
#include "io/tables/chunked_stretch.hpp"

namespace convoy::io {

namespace {

class ChunkReader final : public BranchReader {
 public:
  ChunkReader(std::shared_ptr<const ChunkedFile> file, const std::vector<const Branch*>& branches,
              WorkerPool* workers)
      : file_(std::move(file)),
        workers_(workers != nullptr && workers->threads() > 1 ? workers : nullptr) {
    for (const Branch* branch : branches)
      queues_.push_back({branch, static_cast<int>(branch - file_->branches.data())});
  }

  std::unique_ptr<const Stretch> take(std::int64_t first, std::int64_t end,
                                      std::int64_t horizon) override {
    std::vector<ChunkedStretch::Chunks> taken;
    taken.reserve(queues_.size());
    int ahead = 0;
    for (Queue& queue : queues_) {
      advance(queue, first, end);
      const auto later = std::ranges::lower_bound(queue.chunks, end, {}, &PendingChunk::first);
      taken.push_back({widthOf(queue.branch->type), {queue.chunks.begin(), later}});
      ahead += static_cast<int>(queue.chunks.end() - later);
    }
    if (workers_ != nullptr && !queues_.empty())
      unpackAhead(2 * workers_->threads() - ahead, horizon);
    return std::make_unique<ChunkedStretch>(std::move(taken));
  }

  void addExtents(std::int64_t first, std::int64_t end,
                  std::vector<Extent>& extents) const override {
    for (const Queue& queue : queues_) file_->addExtents(queue.index, first, end, extents);
  }

  // A batch ends with a chunk that serves many, since the next chunk can then reuse memory that is
  // still in the cache.
  std::int64_t fitBatch(std::int64_t first, std::int64_t wanted) const override {
    constexpr int leastBatches = 8;
    if (queues_.empty() || queues_[0].chunks.empty()) return wanted;
    const PendingChunk& chunk = queues_[0].chunks.front();
    const bool servesMany = chunk.end - chunk.first >= leastBatches * wanted;
    return servesMany && chunk.end > first ? std::min(wanted, chunk.end - first) : wanted;
  }

 private:
  struct Queue {
    const Branch* branch;
    int index;  ///< Of the branch, in the file.
    ChunkFinder finder{};
    std::deque<PendingChunk> chunks{};
    Pool<Values> buffers{};
  };

  /// Makes the queue begin with the event `first`, and reach at least to `end`.
  void advance(Queue& queue, std::int64_t first, std::int64_t end) {
    std::deque<PendingChunk>& chunks = queue.chunks;
    if (!chunks.empty() && chunks.back().end < first) chunks.clear();
    while (chunks.empty() || chunks.back().end < end) {
      addChunk(queue, chunks.empty() ? first : chunks.back().end);
      // Later batches would wait for this one to get to it.
      if (chunks.back().end > end && workers_ != nullptr) offer(*workers_, chunks.back().unpacked);
    }
    while (chunks.front().end <= first) chunks.pop_front();
  }

  void unpackAhead(int chunks, std::int64_t horizon) {
    for (; chunks > 0; --chunks) {
      Queue& soonest = *std::ranges::min_element(
          queues_, {}, [](const Queue& queue) { return queue.chunks.back().end; });
      if (soonest.chunks.back().end >= horizon) return;
      addChunk(soonest, soonest.chunks.back().end);
      offer(*workers_, soonest.chunks.back().unpacked);
    }
  }

  void addChunk(Queue& queue, std::int64_t event) {
    const Chunk chunk = namingBranch(*file_, queue.branch->name, [&] {
      if (queue.chunks.empty()) queue.finder = file_->chunksOf(queue.index);
      Chunk found = queue.finder(event);
      if (found.first > event || found.end <= event)
        throw Error(fmt::format("it lacks the event at position {}", event));
      return found;
    });
    const bool follows = chunk.followsPrevious && !queue.chunks.empty();
    auto unpack = [chunk, file = file_, branch = queue.branch, buffers = queue.buffers,
                   previous = follows ? queue.chunks.back().unpacked : nullptr] {
      if (previous != nullptr) previous->get();
      const std::shared_ptr<Values> values = buffers.take();
      namingBranch(*file, branch->name, [&] { chunk.unpack(*values); });
      if (branch->type == ColumnType::Bool) normaliseBools(values->bytes);
      return UnpackedChunk(values);
    };
    queue.chunks.push_back({chunk.first, chunk.end, defer(std::move(unpack))});
  }

  std::shared_ptr<const ChunkedFile> file_;
  WorkerPool* workers_;
  std::vector<Queue> queues_;
};

}  // namespace

std::unique_ptr<BranchReader> ChunkedFile::read(std::vector<const Branch*> chosen,
                                                WorkerPool* workers) const {
  return std::make_unique<ChunkReader>(
      std::static_pointer_cast<const ChunkedFile>(shared_from_this()), chosen, workers);
}

}  // namespace convoy::io
