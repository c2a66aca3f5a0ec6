#include "run/pacer.hpp"

#include <algorithm>
#include <bit>

#include "config/job_options.hpp"

namespace convoy::detail {

namespace {

/// A batch grows until it reaches any one of these.
struct Target {
  double hostSeconds;
  double bytes;
  double events;
};

// On a card a batch has to outweigh some tens of microseconds of CUDA calls. On the CPU it has only
// a few tasks to pay for, and is better off staying in the cache.
constexpr Target onCard{8e-3, 256 << 20, 1024};
constexpr Target onHost{1e-3, 1 << 20, 2048};

constexpr int firstSize = 4;
/// How far beyond what has been measured a batch may go.
constexpr int growth = 32;
/// Enough to fill a card with kernels that are long and narrow.
constexpr int slotsForACard = 24;
/// Blocks are larger than what is used of them, and events vary.
constexpr double memoryMargin = 2;
constexpr int calmBeforeGrowth = 32;
/// By the mean, which one cheap batch cannot sway: a filter may have kept it from a heavy module.
constexpr double longestBatch = 0.25;

}  // namespace

Pacer::Pacer(const Setup& setup)
    : setup_(setup),
      slots_(std::max(2 * setup.threads, setup.asynchronous ? slotsForACard * setup.cards : 0)),
      window_(setup.fixedSize || !setup.asynchronous ? slots_ : 2 * setup.cards),
      sizeCap_(JobOptions::maxBatch) {
  if (setup.serial) {
    setup_.fixedSize = slots_ = window_ = 1;
  }
  update();
}

double Pacer::fillSeconds() const { return setup_.fixedSize ? 0.5 : 0.01; }

void Pacer::completed(int events, double hostSeconds, std::size_t bytes, std::size_t memory) {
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
  if (!wasStarved_ || ++calm_ % calmBeforeGrowth == 0) {
    if (sizeCap_ < JobOptions::maxBatch && sizeCap_ <= size_) {
      sizeCap_ *= 2;
    } else {
      window_ = std::min(window_ + (wasStarved_ ? 1 : 3), slots_);
    }
  }
  update();
}

void Pacer::starved() {
  if (inFlight_ == 1) sizeCap_ = std::max(size_ / 2, 1);
  window_ = std::max(inFlight_ / 2, 1);
  wasStarved_ = true;
  calm_ = 0;
  update();
}

void Pacer::update() {
  if (largest_ == 0) {
    size_ = std::min(setup_.fixedSize.value_or(firstSize), sizeCap_);
    inFlight_ = window_;
    return;
  }
  const double fitting = memory_ / std::max(bytesEach_, 1.0);  // Events, in all batches together.
  double size = 0;
  if (setup_.fixedSize) {
    size = std::min<double>(*setup_.fixedSize, fitting);
  } else {
    const Target& target = setup_.asynchronous ? onCard : onHost;
    size = std::min({target.events, target.hostSeconds / std::max(secondsEach_, 1e-9),
                     target.bytes / std::max(bytesEach_, 1.0), fitting / slots_,
                     1.0 * growth * largest_,
                     longestBatch * recentEvents_ / std::max(recentSeconds_, 1e-9)});
    // Few sizes, and seldom a change, so that batches can reuse each other's blocks.
    const bool near = size > 0.7 * size_ && size < 2 * size_;
    size = near ? size_ : std::bit_floor(static_cast<unsigned>(size));
  }
  size_ = std::clamp(static_cast<int>(size), 1, sizeCap_);
  inFlight_ = static_cast<int>(std::clamp<double>(fitting / size_, 1, window_));
}

}  // namespace convoy::detail
