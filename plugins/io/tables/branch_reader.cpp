#include "io/tables/branch_reader.hpp"

#include <algorithm>
#include <cstring>
#include <fmt/format.h>
#include <map>
#include <numeric>

#include "io/exact_int64.hpp"

namespace convoy::io {

namespace {

std::string leadFor(const File& file, const Branch& branch) {
  return fmt::format("cannot read branch '{}' of {}", branch.name, file.path);
}

/// Calls `use(lists, bytes, first, end)` for each chunk's share of the events, counted within the
/// chunk. `lists` has the offsets, and `bytes` the values.
template <class Use>
void forEachChunk(const Stretch& stretch, std::size_t branch, std::int64_t from, std::int64_t count,
                  const Use& use) {
  for (const std::shared_ptr<PendingChunk>& chunk : stretch.chunks[branch]) {
    const std::int64_t first = std::max(from, chunk->first),
                       end = std::min(from + count, chunk->end);
    if (first >= end) continue;
    const auto& [values, lists] = chunk->get();
    use(*lists, values->bytes.data(), first - chunk->first, end - chunk->first);
  }
}

/// A file may hold any byte where C++ allows a bool only 0 and 1.
void normaliseBools(Values& values) {
  for (std::byte& flag : values.bytes) flag = std::min(flag, std::byte{1});
}

/// The chunk borrows the offsets of its `leader`, if it has one with as many values. If the numbers
/// differ, the file is damaged, and the chunk's own offsets let a reader name the event.
PendingChunk::Unpacked unpackChunk(const File& file, const Branch& branch, const Chunk& chunk,
                                   const PendingChunk* leader,
                                   const std::shared_ptr<Values>& values) {
  const auto namingErrors = [&](const auto& work) {
    withErrorsAfter(leadFor(file, branch), [&] {
      try {
        work();
      } catch (const std::exception&) {
        file.checkUnchanged();
        throw;
      }
      file.checkUnchanged();
    });
  };
  std::shared_ptr<const Values> lists = values;
  if (leader != nullptr) {
    std::int64_t count = 0;
    namingErrors([&] { count = chunk.unpackWithoutOffsets(*values); });
    if (leader->get().lists->offsetOf(chunk.end - chunk.first) == count)
      lists = leader->get().lists;
  }
  if (lists == values) namingErrors([&] { chunk.unpack(*values); });
  if (branch.type == ColumnType::Bool) normaliseBools(*values);
  return {values, lists};
}

}  // namespace

void Stretch::readOffsets(std::size_t branch, std::int64_t from, std::int64_t count,
                          std::vector<std::int64_t>& offsets) const {
  offsets.resize(count + 1);
  std::int64_t* last = &(offsets[0] = 0);
  forEachChunk(
      *this, branch, from, count,
      [&](const Values& lists, const std::byte* /*bytes*/, std::int64_t first, std::int64_t end) {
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

bool Stretch::hasOffsets(std::size_t branch, std::int64_t from,
                         std::span<const std::int64_t> offsets) const {
  const std::int64_t* expected = offsets.data();
  std::int64_t differences = 0;
  forEachChunk(
      *this, branch, from, std::ssize(offsets) - 1,
      [&](const Values& lists, const std::byte* /*bytes*/, std::int64_t first, std::int64_t end) {
        const std::int64_t* own = std::exchange(expected, expected + (end - first));
        const std::int64_t shift = own[0] - lists.offsetOf(first);
        std::int64_t bits = 0;
        for (std::int64_t event = 1; event <= end - first; ++event)
          bits |= (lists.offsetOf(first + event) + shift) ^ own[event];
        differences |= bits;
      });
  return differences == 0;
}

std::int64_t Stretch::countValues(std::size_t branch, std::int64_t from, std::int64_t count) const {
  std::int64_t all = 0;
  forEachChunk(*this, branch, from, count,
               [&](const Values& lists, const std::byte* /*bytes*/, std::int64_t first,
                   std::int64_t end) { all += lists.offsetOf(end) - lists.offsetOf(first); });
  return all;
}

void Stretch::readValues(std::size_t branch, std::int64_t from, std::int64_t count,
                         void* values) const {
  const int width = widthOf(branches[branch]->type);
  auto* target = static_cast<std::byte*>(values);
  forEachChunk(
      *this, branch, from, count,
      [&](const Values& lists, const std::byte* bytes, std::int64_t first, std::int64_t end) {
        target = std::copy(bytes + lists.offsetOf(first) * width,
                           bytes + lists.offsetOf(end) * width, target);
      });
}

template <class T>
void Stretch::readScalars(std::size_t branch, std::int64_t from, std::span<T> values) const {
  T* target = values.data();
  const auto refuse = [&](std::int64_t later, const std::string& what) {
    throw Error(fmt::format("{}: the event at position {} has {}",
                            leadFor(*file, *branches[branch]),
                            from + (target - values.data()) + later, what));
  };
  forEachChunk(
      *this, branch, from, std::ssize(values),
      [&](const Values& lists, const std::byte* bytes, std::int64_t first, std::int64_t end) {
        for (std::int64_t event = first; !lists.offsets.empty() && event < end; ++event) {
          if (const std::int64_t length = lists.offsets[event + 1] - lists.offsets[event];
              length != 1)
            refuse(event - first, fmt::format("{} values, where one is needed", length));
        }
        visit(branches[branch]->type,
              [&, next = target, count = end - first]<class Type>(Type value) {
                const std::byte* own = bytes + lists.offsetOf(first) * sizeof value;
                for (std::int64_t index = 0; index < count; ++index) {
                  std::memcpy(&value, own + index * sizeof value, sizeof value);
                  if (std::is_integral_v<T> && !isExactInt64(+value))
                    refuse(index, fmt::format("the value {}, which is not an int64", +value));
                  next[index] = static_cast<T>(+value);
                }
              });
        target += end - first;
      });
}

template void Stretch::readScalars(std::size_t, std::int64_t, std::span<std::int64_t>) const;
template void Stretch::readScalars(std::size_t, std::int64_t, std::span<double>) const;

BranchReader::BranchReader(std::shared_ptr<const File> file, std::vector<const Branch*> branches,
                           WorkerPool* workers)
    : file_(std::move(file)),
      branches_(std::move(branches)),
      workers_(workers != nullptr && workers->threads() > 1 ? workers : nullptr) {
  std::map<const void*, std::size_t> leaders;
  for (const Branch* branch : branches_) {
    std::size_t leader = queues_.size();
    if (branch->lengthsFrom != nullptr)
      leader = leaders.emplace(branch->lengthsFrom, leader).first->second;
    queues_.push_back({branch, leader});
  }
}

std::int64_t BranchReader::fitBatch(std::int64_t first, std::int64_t wanted) const {
  constexpr int leastBatches = 8;
  if (queues_.empty() || queues_[0].chunks.empty()) return wanted;
  const PendingChunk& chunk = *queues_[0].chunks.front();
  const bool servesMany = chunk.end - chunk.first >= leastBatches * wanted;
  return servesMany && chunk.end > first ? std::min(wanted, chunk.end - first) : wanted;
}

void BranchReader::take(std::int64_t first, std::int64_t end, Stretch& stretch) {
  stretch.file = file_;
  stretch.first = first;
  stretch.end = end;
  stretch.branches = branches_;
  stretch.chunks.resize(queues_.size());
  int ahead = 0;
  for (std::size_t index = 0; index < queues_.size(); ++index) {
    Queue& queue = queues_[index];
    auto& chunks = queue.chunks;
    if (chunks.empty() || chunks.back()->end < first) {
      chunks.clear();
      addChunk(queue, first);
    }
    while (chunks.back()->end < end) {
      addChunk(queue, chunks.back()->end);
      // Later batches would wait for this one to get to it.
      if (chunks.back()->end > end) offerLast(queue);
    }
    while (chunks.front()->end <= first) chunks.pop_front();
    const auto later =
        std::ranges::find_if(chunks, [&](const auto& chunk) { return chunk->first >= end; });
    stretch.chunks[index].assign(chunks.begin(), later);
    ahead += static_cast<int>(chunks.end() - later);
  }
  if (workers_ != nullptr && !queues_.empty()) readAhead(2 * workers_->threads() - ahead);
}

void BranchReader::readAhead(int chunks) {
  for (; chunks > 0; --chunks) {
    Queue& soonest = *std::ranges::min_element(
        queues_, {}, [](const Queue& queue) { return queue.chunks.back()->end; });
    if (soonest.chunks.back()->end >= file_->events) return;
    addChunk(soonest, soonest.chunks.back()->end);
    offerLast(soonest);
  }
}

void BranchReader::addChunk(Queue& queue, std::int64_t event) {
  const Branch& branch = *queue.branch;
  Chunk chunk;
  try {
    if (queue.chunks.empty())
      queue.finder = file_->chunksOf(static_cast<int>(&branch - file_->branches.data()));
    chunk = queue.finder(event);
    if (chunk.first > event || chunk.end <= event)
      throw Error(fmt::format("it lacks the event at position {}", event));
  } catch (const std::exception&) {
    withErrorsAfter(leadFor(*file_, branch), [] { throw; });
  }
  const auto previous =
      chunk.followsPrevious && !queue.chunks.empty() ? queue.chunks.back() : nullptr;
  const auto leader = findLeader(queue, chunk);
  const auto pending = std::make_shared<PendingChunk>(chunk.first, chunk.end);
  // The future keeps this function, which must not keep other chunks or their data alive in turn.
  auto unpack = [&branch, previous = previous, leader = leader, file = file_,
                 buffers = queue.buffers, chunk = std::move(chunk)]() mutable {
    if (const auto before = std::exchange(previous, nullptr)) before->get();
    return unpackChunk(*file, branch, std::exchange(chunk, {}),
                       std::exchange(leader, nullptr).get(), buffers.take());
  };
  pending->unpacked = std::async(std::launch::deferred, std::move(unpack));
  queue.chunks.push_back(pending);
}

std::shared_ptr<PendingChunk> BranchReader::findLeader(const Queue& queue,
                                                       const Chunk& chunk) const {
  const Queue& leader = queues_[queue.leader];
  if (&leader == &queue || !chunk.unpackWithoutOffsets) return nullptr;
  const auto found = std::ranges::lower_bound(leader.chunks, chunk.first, {}, &PendingChunk::first);
  const bool matches =
      found != leader.chunks.end() && (*found)->first == chunk.first && (*found)->end == chunk.end;
  return matches ? *found : nullptr;
}

void BranchReader::offerLast(const Queue& queue) const {
  if (workers_ == nullptr) return;
  // An offer that no worker gets to in time must neither keep the chunk alive nor unpack it in
  // vain.
  workers_->offer([offered = std::weak_ptr(queue.chunks.back())] {
    if (const auto wanted = offered.lock()) std::shared_future(wanted->unpacked).wait();
  });
}

}  // namespace convoy::io
