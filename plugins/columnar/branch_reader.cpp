#include "columnar/branch_reader.hpp"

#include <algorithm>
#include <cstring>
#include <fmt/format.h>
#include <numeric>

#include "exact_int64.hpp"

namespace convoy::columnar {

namespace {

std::string leadFor(const File& file, const Branch& branch) {
  return fmt::format("cannot read branch '{}' of {}", branch.name, file.path);
}

/// Calls `use(values, first, end)` for each chunk's share of the events, counted within the chunk.
template <class Use>
void forEachChunk(const Stretch& stretch, std::size_t branch, std::int64_t from, std::int64_t count,
                  const Use& use) {
  for (const std::shared_ptr<PendingChunk>& chunk : stretch.chunks[branch]) {
    const std::int64_t first = std::max(from, chunk->first),
                       end = std::min(from + count, chunk->end);
    // Threads may share a future only through copies of it.
    if (first < end)
      use(*std::shared_future(chunk->values).get(), first - chunk->first, end - chunk->first);
  }
}

/// A file may hold any byte where C++ allows a bool only 0 and 1.
void normaliseBools(Values& values) {
  for (std::byte& flag : values.bytes) flag = std::min(flag, std::byte{1});
}

}  // namespace

void Stretch::readOffsets(std::size_t branch, std::int64_t from, std::int64_t count,
                          std::vector<std::int64_t>& offsets) const {
  offsets.resize(count + 1);
  std::int64_t* last = &(offsets[0] = 0);
  forEachChunk(*this, branch, from, count,
               [&](const Values& values, std::int64_t first, std::int64_t end) {
                 const std::int64_t shift = *last - values.offsetOf(first);
                 std::int64_t* next = std::exchange(last, last + (end - first)) + 1;
                 if (values.offsets.empty()) {
                   std::iota(next, last + 1, first + 1 + shift);
                 } else {
                   std::transform(&values.offsets[first] + 1, &values.offsets[end] + 1, next,
                                  [=](std::int64_t offset) { return offset + shift; });
                 }
               });
}

bool Stretch::hasOffsets(std::size_t branch, std::int64_t from,
                         std::span<const std::int64_t> offsets) const {
  const std::int64_t* expected = offsets.data();
  std::int64_t differences = 0;
  forEachChunk(*this, branch, from, std::ssize(offsets) - 1,
               [&](const Values& values, std::int64_t first, std::int64_t end) {
                 const std::int64_t* own = std::exchange(expected, expected + (end - first));
                 const std::int64_t shift = own[0] - values.offsetOf(first);
                 std::int64_t bits = 0;
                 for (std::int64_t event = 1; event <= end - first; ++event)
                   bits |= (values.offsetOf(first + event) + shift) ^ own[event];
                 differences |= bits;
               });
  return differences == 0;
}

std::int64_t Stretch::countValues(std::size_t branch, std::int64_t from, std::int64_t count) const {
  std::int64_t all = 0;
  forEachChunk(*this, branch, from, count,
               [&](const Values& values, std::int64_t first, std::int64_t end) {
                 all += values.offsetOf(end) - values.offsetOf(first);
               });
  return all;
}

void Stretch::readValues(std::size_t branch, std::int64_t from, std::int64_t count,
                         void* values) const {
  const int width = widthOf(branches[branch]->type);
  auto* target = static_cast<std::byte*>(values);
  forEachChunk(*this, branch, from, count,
               [&](const Values& stored, std::int64_t first, std::int64_t end) {
                 target = std::copy(stored.bytes.begin() + stored.offsetOf(first) * width,
                                    stored.bytes.begin() + stored.offsetOf(end) * width, target);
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
      [&](const Values& stored, std::int64_t first, std::int64_t end) {
        for (std::int64_t event = first; !stored.offsets.empty() && event < end; ++event) {
          if (const std::int64_t length = stored.offsets[event + 1] - stored.offsets[event];
              length != 1)
            refuse(event - first, fmt::format("{} values, where one is needed", length));
        }
        visit(branches[branch]->type,
              [&, next = target, count = end - first]<class Type>(Type value) {
                const std::byte* bytes = &stored.bytes[stored.offsetOf(first) * sizeof value];
                for (std::int64_t index = 0; index < count; ++index) {
                  std::memcpy(&value, bytes + index * sizeof value, sizeof value);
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
  for (const Branch* branch : branches_) queues_.push_back({branch});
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
  auto unpack = [&branch, previous = previous, file = file_, buffers = queue.buffers,
                 work = std::move(chunk.unpack)]() mutable {
    // The future keeps this function, which must not keep all earlier chunks alive in turn.
    if (const auto before = std::exchange(previous, nullptr))
      std::shared_future(before->values).get();
    const std::shared_ptr<Values> values = buffers.take();
    withErrorsAfter(leadFor(*file, branch), [&] {
      try {
        std::exchange(work, nullptr)(*values);
      } catch (const std::exception&) {
        file->checkUnchanged();
        throw;
      }
      file->checkUnchanged();
    });
    if (branch.type == ColumnType::Bool) normaliseBools(*values);
    return std::shared_ptr<const Values>(values);
  };
  queue.chunks.push_back(std::make_shared<PendingChunk>(
      chunk.first, chunk.end, std::async(std::launch::deferred, std::move(unpack))));
}

void BranchReader::offerLast(const Queue& queue) const {
  if (workers_ == nullptr) return;
  // An offer that no worker gets to in time must neither keep the chunk alive nor unpack it in
  // vain.
  workers_->offer([offered = std::weak_ptr(queue.chunks.back())] {
    if (const auto wanted = offered.lock()) std::shared_future(wanted->values).wait();
  });
}

}  // namespace convoy::columnar
