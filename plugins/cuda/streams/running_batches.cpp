#include "cuda/streams/running_batches.hpp"

#include <algorithm>

namespace convoy::cuda {

void RunningBatches::add(Timeline& timeline) {
  const std::scoped_lock lock(mutex_);
  if (tickets_ == 0) std::thread([this] { watchForStalls(); }).detach();
  if (running_.empty()) added_.notify_one();
  running_.push_back({&timeline, ++tickets_});
}

void RunningBatches::remove(Timeline& timeline) {
  std::unique_lock lock(mutex_);
  std::erase_if(running_, [&](const Running& one) { return one.timeline == &timeline; });
  releaseFreed(std::move(lock), nullptr);
}

std::vector<Timeline*> RunningBatches::list() {
  const std::scoped_lock lock(mutex_);
  std::vector<Timeline*> timelines(running_.size());
  std::ranges::transform(running_, timelines.begin(), &Running::timeline);
  return timelines;
}

void RunningBatches::finishAll() {
  for (Timeline* timeline : list()) timeline->finish(timeline->latest());
}

void RunningBatches::releaseAfterAll(const Heap::Piece& piece) {
  std::unique_lock lock(mutex_);
  freed_.push_back({piece, tickets_});
  releaseFreed(std::move(lock), nullptr);
}

void RunningBatches::releaseDespite(const Timeline& finished) {
  releaseFreed(std::unique_lock(mutex_), &finished);
}

void RunningBatches::releaseFreed(std::unique_lock<std::mutex> lock, const Timeline* ignored) {
  const auto oldest =
      std::ranges::find_if(running_, [&](const Running& one) { return one.timeline != ignored; });
  const std::uint64_t first = oldest != running_.end() ? oldest->ticket : UINT64_MAX;
  std::vector<Heap::Piece> unused;
  for (; !freed_.empty() && freed_.front().ticket < first; freed_.pop_front())
    unused.push_back(freed_.front().piece);
  lock.unlock();
  for (const Heap::Piece& piece : unused) Heap::release(piece);
}

/// An event may wait for its kernel with no call that Convoy sees, as by reading pinned memory in a
/// loop. Its calls would then never be enqueued. Code that does so does it again, so the next look
/// comes sooner.
void RunningBatches::watchForStalls() {
  using namespace std::chrono_literals;
  constexpr std::chrono::microseconds shortest = 100us, longest = 100ms;
  for (auto pause = longest;; std::this_thread::sleep_for(pause)) {
    {
      std::unique_lock lock(mutex_);
      added_.wait(lock, [this] { return !running_.empty(); });
    }
    pause = std::min(pause * 5 / 4, longest);
    for (Timeline* timeline : list()) {
      try {
        if (timeline->flushIfStalled()) pause = std::max(pause / 8, shortest);
      } catch (const std::exception&) {
        continue;  // The batch has been failed, and reports that.
      }
    }
  }
}

}  // namespace convoy::cuda
