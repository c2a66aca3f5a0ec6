#include "scheduler/batch_sizer.hpp"

#include <algorithm>
#include <bit>

namespace convoy::detail {

namespace {

/// A batch grows until it reaches any one of these.
struct Target {
  double hostSeconds;
  double bytes;
  double events;
  double leastBytes;  ///< A batch of tiny events goes past `events` until it has this many bytes.
};

// On a card a batch has to outweigh some tens of microseconds of CUDA calls. On the CPU it has only
// a few tasks to pay for, and is better off staying in the cache.
constexpr Target onCard{0.02, 256 << 20, 1024, 8 << 20};
constexpr Target onHost{2e-3, 2 << 20, 2048, 0};
// A call of a network takes most of a millisecond, during which other batches wait for it.
constexpr Target scriptedOnCard{0.2, 256 << 20, 8192, 64 << 20};
constexpr Target scriptedOnHost{0.2, 32 << 20, 8192, 0};

/// Each node has a fixed cost for a batch, so beyond this many the targets grow with their number.
constexpr double nodesInTarget = 32;

constexpr int firstSize = 4;
/// How far beyond what has been measured a batch may go.
constexpr int growth = 32;
/// Enough to fill a card with kernels that are long and narrow, while each worker has a batch too.
constexpr int slotsForACard = 24;
/// If every batch waits this many seconds, even the first and smallest, its kernels are such. They
/// fill a card only with some thousands of events, and 32 streams then need this many each.
constexpr double longKernel = 0.03;
constexpr int eventsForLongKernels = 128;
/// Blocks are larger than what is used of them, and events vary.
constexpr double memoryMargin = 2;
constexpr int batchesBeforeGrowth = 32;
/// In seconds on the host, by the mean of recent batches. The fastest batch would mislead, since a
/// filter may have kept its events from a heavy module.
constexpr double longestBatch = 0.25;

int slotsFor(const BatchSizer::Setup& setup) {
  if (setup.asynchronous)
    return setup.threads + std::max(setup.threads, slotsForACard * setup.cards);
  // A lone worker that never waits has no use for a second batch, which would only share its cache.
  return setup.threads == 1 && !setup.awaits ? 1 : 2 * setup.threads;
}

}  // namespace

BatchSizer::BatchSizer(const Setup& setup)
    : setup_(setup),
      slots_(slotsFor(setup)),
      mostInFlight_(setup.fixedSize || !setup.asynchronous ? slots_ : 2 * setup.cards) {
  if (setup.serial) {
    setup_.fixedSize = slots_ = mostInFlight_ = 1;
  }
  update();
}

double BatchSizer::claimSeconds() const { return setup_.fixedSize ? 0.5 : 0.01; }

void BatchSizer::completed(int events, double hostSeconds, std::size_t bytes, std::size_t memory) {
  // Noise only ever adds time, and being wrong about memory costs most when it is too little.
  const double seconds = hostSeconds / events;
  const double each = static_cast<double>(bytes) / events;
  secondsEach_ = largest_ == 0 ? seconds : std::min(seconds, 0.95 * secondsEach_ + 0.05 * seconds);
  recentSeconds_ = 0.9 * recentSeconds_ + hostSeconds;
  recentEvents_ = 0.9 * recentEvents_ + events;
  // Small batches are mostly overhead, so one larger than any before replaces the estimate.
  bytesEach_ = events > largest_ ? each : std::max(each, 0.95 * bytesEach_ + 0.05 * each);
  memory_ = static_cast<double>(memory) / memoryMargin;
  largest_ = std::max(largest_, events);
  if (!memoryRanOut_ || ++batchesSinceShortage_ % batchesBeforeGrowth == 0) {
    if (sizeCap_ < mostEvents && sizeCap_ <= size_) {
      sizeCap_ *= 2;
    } else {
      // Each round of long kernels that has too few batches leaves the card idle for long.
      const int more = hasLongKernels() ? slots_ : 3;
      mostInFlight_ = std::min(mostInFlight_ + (memoryRanOut_ ? 1 : more), slots_);
    }
  }
  update();
}

void BatchSizer::ranOutOfMemory(int events) {
  if (allowedInFlight_ == 1) sizeCap_ = std::clamp(events / 2, 1, sizeCap_);
  mostInFlight_ = std::max(allowedInFlight_ / 2, 1);
  memoryRanOut_ = true;
  batchesSinceShortage_ = 0;
  update();
}

void BatchSizer::setLeastSize(int events) {
  leastSize_ = static_cast<int>(std::bit_ceil<unsigned>(std::clamp(events, 1, mostEvents)));
  update();
}

bool BatchSizer::hasLongKernels() const {
  return setup_.asynchronous && shortestWait_ > longKernel;
}

void BatchSizer::update() {
  if (largest_ == 0) {
    size_ = std::min(setup_.fixedSize.value_or(std::max(firstSize, leastSize_)), sizeCap_);
    allowedInFlight_ = mostInFlight_;
    return;
  }
  const double fitting = memory_ / std::max(bytesEach_, 1.0);  // Events, in all batches together.
  double size = 0;
  if (setup_.fixedSize) {
    size = std::min<double>(*setup_.fixedSize, fitting);
  } else {
    const Target& target = setup_.asynchronous ? (setup_.scripted ? scriptedOnCard : onCard)
                                               : (setup_.scripted ? scriptedOnHost : onHost);
    const double bytesEach = std::max(bytesEach_, 1.0);
    const double scale = std::max(setup_.nodes / nodesInTarget, 1.0);
    // The workers share the locks that a batch takes for each node. If batches got shorter when
    // they wait for those, they would only wait more.
    const double sharing =
        setup_.asynchronous ? scale : std::max(setup_.threads * setup_.nodes / nodesInTarget, 1.0);
    size = std::min({std::max(target.events, target.leastBytes / bytesEach),
                     sharing * target.hostSeconds / std::max(secondsEach_, 1e-9),
                     scale * target.bytes / bytesEach, 1.0 * growth * largest_});
    if (hasLongKernels()) size = std::max<double>(size, eventsForLongKernels);
    size = std::min({std::max<double>(size, leastSize_), fitting / slots_, 1.0 * mostEvents,
                     longestBatch * recentEvents_ / std::max(recentSeconds_, 1e-9)});
    // Few sizes, and seldom a change, so that batches can reuse each other's blocks.
    const bool near = size > 0.7 * size_ && size < 2 * size_;
    size = near && size_ >= leastSize_ ? size_ : std::bit_floor(static_cast<unsigned>(size));
  }
  size_ = std::clamp(static_cast<int>(size), 1, sizeCap_);
  allowedInFlight_ = static_cast<int>(std::clamp<double>(fitting / size_, 1, mostInFlight_));
}

}  // namespace convoy::detail
