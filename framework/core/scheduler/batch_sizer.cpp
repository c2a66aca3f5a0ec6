#include "scheduler/batch_sizer.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace convoy::detail {

namespace {

/// A batch's events should take this many times its fixed time. That time may be spent under a
/// lock, so the factor grows with the number of threads. An interpreter that threads take turns
/// with needs about four times as long as at its quickest.
constexpr double workPerFixedTime = 24, forEachThread = 2, forEachThreadOfAScript = 8;
/// What the scheduler spends on a batch outside its nodes. With a GPU that includes CUDA's calls.
constexpr double schedulingSeconds = 10e-6, schedulingSecondsWithGpu = 60e-6;
/// The model goes by the quickest batches, which misleads if events differ much. So the mean time
/// of recent events keeps a batch from taking longer than this without need.
constexpr double longBatch = 0.25;

/// The bytes a second of a usual bus, and how many times that the fastest carries both ways.
constexpr double busRate = 25e9, fastestBus = 4;

/// On a GPU these batches also pay for loading kernels, so later ones replace their times.
constexpr int firstSize = 4;
/// How far beyond what has been measured a batch may go.
constexpr int growth = 32;
/// Enough to fill a GPU with kernels that are long and narrow, while each worker has a batch too.
constexpr int slotsForAGpu = 24;
/// Blocks are larger than what is used of them, and events vary.
constexpr double memoryMargin = 2;
/// How many batches it takes to forget a measurement, or a lack of memory.
constexpr int recentBatches = 32;

double faded(double earlier, double latest) { return earlier + (latest - earlier) / recentBatches; }

/// Noise only ever adds time. Of two batches that differ by no more than noise, the smaller one
/// counts as quicker, since it shows more of the fixed time.
bool isQuicker(const NodeCost& one, const NodeCost& other) {
  constexpr double noise = 1.1;
  return one.seconds * (one.events > other.events ? noise : 1) <
         other.seconds * (one.events < other.events ? noise : 1);
}

int slotsFor(const BatchSizer::Setup& setup) {
  if (setup.serial) return 1;
  if (setup.asynchronous)
    return setup.threads + std::max(setup.threads, slotsForAGpu * setup.devices);
  // A lone worker that never waits has no use for a second batch, which would only share its cache.
  return setup.threads == 1 && !setup.awaits ? 1 : 2 * setup.threads;
}

}  // namespace

// Each new size takes new memory, and to get that from a GPU holds up every other batch.
BatchSizer::BatchSizer(const Setup& setup)
    : setup_(setup),
      slots_(slotsFor(setup)),
      firstInFlight_(setup.asynchronous && !setup.fixedSize ? 2 * setup.devices : slots_),
      mostInFlight_(slots_) {
  if (setup.serial) setup_.fixedSize = 1;
  update();
}

int BatchSizer::nextBatch() {
  ++claimed_;
  const bool measures = claimed_ >= recentBatches && std::has_single_bit<std::uint64_t>(claimed_);
  return measures && !setup_.fixedSize ? 1 : size_;
}

void BatchSizer::completed(int events, std::span<const NodeCost> costs, double waited,
                           std::size_t bytes, std::size_t memory) {
  shortestWait_ = std::fmin(shortestWait_, waited);
  if (tried_ < slots_) unqueuedWait_ = waited;
  // A small batch is mostly overhead, and so says little about an event.
  const bool isTypical = 2 * events > std::min(size_, largest_);
  nodes_.resize(costs.size());
  double seconds = 0, moved = 0;
  for (auto node = nodes_.begin(); const NodeCost& cost : costs) {
    seconds += cost.seconds;
    moved += static_cast<double>(cost.bytesMoved);
    auto& [quickest, secondsEach, share] = *node++;
    const double own = static_cast<double>(cost.events) / events;
    if (isTypical) share = events > largest_ ? own : faded(share, own);
    if (cost.events == 0) continue;
    if (isQuicker(cost, quickest) || (tried_ < slots_ && largest_ <= firstSize)) quickest = cost;
    const double each = cost.seconds / cost.events;
    secondsEach =
        isTypical && each > secondsEach ? faded(secondsEach, each) : std::min(each, secondsEach);
  }
  recentSeconds_ = faded(recentSeconds_, seconds);
  recentEvents_ = faded(recentEvents_, events);
  recentOnBus_ = faded(recentOnBus_, moved / busRate / setup_.devices);
  // Being wrong about memory costs most when it is too little.
  const double each = static_cast<double>(bytes) / events;
  if (isTypical) bytesEach_ = events > largest_ ? each : std::max(each, faded(bytesEach_, each));
  memory_ = static_cast<double>(memory) / memoryMargin;
  largest_ = std::max(largest_, events);
  if (batchesSinceShortage_ && ++*batchesSinceShortage_ % recentBatches == 0) recoverFromShortage();
  const int before = size_;
  update();
  if (tried_ >= slots_) return;
  tried_ = events < before ? tried_ + 1 : size_ > before ? firstInFlight_ : slots_;
}

void BatchSizer::ranOutOfMemory(int events) {
  if (allowedInFlight() == 1) sizeCap_ = std::clamp(events / 2, 1, sizeCap_);
  mostInFlight_ = std::max(allowedInFlight() / 2, 1);
  batchesSinceShortage_ = 0;
  update();
}

void BatchSizer::recoverFromShortage() {
  if (sizeCap_ < mostEvents && sizeCap_ <= size_) {
    sizeCap_ *= 2;
  } else {
    mostInFlight_ = std::min(mostInFlight_ + 1, slots_);
  }
}

void BatchSizer::setLeastSize(int events) {
  const auto least = static_cast<int>(std::bit_ceil<unsigned>(std::clamp(events, 1, mostEvents)));
  if (std::exchange(leastSize_, least) != least) update();
}

// A batch takes at least twice as long as the quickest, or the two times could not be told apart.
// Waits for a GPU overlap, so it is enough for the batches in flight to cover them. The bus serves
// one batch at a time, so an event's time on it counts for every thread.
double BatchSizer::bestSize() const {
  double fixed = setup_.asynchronous ? schedulingSecondsWithGpu : schedulingSeconds;
  double least = setup_.asynchronous ? shortestWait_ : 0, each = 0;
  for (bool isSource = true; const auto& [quickest, secondsEach, share] : nodes_) {
    const bool hasChosenSize = std::exchange(isSource, false) && leastSize_ > 1;
    if (quickest.events == 0) continue;
    each += share * secondsEach;
    // A smaller batch has read a whole block of the input, which is no fixed time of larger ones.
    if (hasChosenSize) continue;
    fixed += std::max(quickest.seconds - quickest.events * secondsEach, 0.0);
    least += quickest.seconds;
  }
  const double factor =
      std::max(workPerFixedTime,
               setup_.threads * (setup_.scripted ? forEachThreadOfAScript : forEachThread));
  const double onBus = recentOnBus_ / recentEvents_;
  const double size = factor * fixed / (each + setup_.threads * onBus) + 2 * least / each;
  return std::min(size, std::max(size * each, longBatch) * recentEvents_ / recentSeconds_);
}

void BatchSizer::update() {
  if (largest_ == 0) {
    size_ = std::min(setup_.fixedSize.value_or(std::max(firstSize, leastSize_)), sizeCap_);
    allowedInFlight_ = mostInFlight_;
    return;
  }
  const double fitting = memory_ / std::max(bytesEach_, 1.0);  // Events, in all batches together.
  double size = std::min<double>(setup_.fixedSize.value_or(0), fitting);
  if (!setup_.fixedSize) {
    size = std::max<double>(std::fmin(bestSize(), growth * largest_), leastSize_);
    size = std::min({size, fitting / slots_, 1.0 * mostEvents});
    // Few sizes, and seldom a change, so that batches can reuse each other's blocks.
    const bool near = size > 0.7 * size_ && size < 2 * size_;
    size = near && size_ >= leastSize_ ? size_ : std::bit_floor(static_cast<unsigned>(size));
  }
  size_ = std::clamp(static_cast<int>(size), 1, sizeCap_);
  // More batches than keep the fastest bus busy would only queue for it, and leave the cache.
  const double forBus =
      fastestBus * (recentSeconds_ + unqueuedWait_ * recentEvents_ / size_) / recentOnBus_;
  const double useful = std::fmin(fitting / size_, std::max<double>(forBus, setup_.threads));
  allowedInFlight_ = static_cast<int>(std::clamp<double>(useful, 1, mostInFlight_));
}

}  // namespace convoy::detail
