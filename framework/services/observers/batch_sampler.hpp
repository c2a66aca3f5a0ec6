#pragma once

#include <algorithm>
#include <utility>

namespace convoy::detail {

/// Chooses the batches that are timed on the device. Each stands for those since the last one, so
/// it has to be of their size: a small batch takes far longer for each event. Not thread-safe.
class BatchSampler {
 public:
  static constexpr int alwaysTimed = 16, timedOneIn = 32;

  /// Takes each batch as it begins, with the time in seconds.
  bool isDue(int events, double time) {
    constexpr double leastSecondsBetween = 2e-3;
    const bool hasShrunk = 2 * events <= std::exchange(previousEvents_, events);
    const bool isLate = ++sinceTimed_ >= timedOneIn && time - lastTime_ >= leastSecondsBetween;
    if (firstLeft_ == 0 && events < 2 * timedEvents_ && (hasShrunk || !isLate)) return false;
    firstLeft_ = std::max(firstLeft_ - 1, 0);
    timedEvents_ = events;
    sinceTimed_ = 0;
    lastTime_ = time;
    return true;
  }

 private:
  int firstLeft_ = alwaysTimed;
  int previousEvents_ = 0, timedEvents_ = 0;
  int sinceTimed_ = 0;
  double lastTime_ = 0;
};

}  // namespace convoy::detail
