#pragma once

#include <cmath>
#include <cstddef>
#include <optional>

namespace convoy::detail {

/// Chooses the size of batches and the number in flight, from the time and memory that events have
/// taken so far. Not thread-safe.
class BatchSizer {
 public:
  static constexpr int mostEvents = 1 << 16;

  struct Setup {
    std::optional<int> fixedSize{};
    int threads = 1;
    int cards = 1;
    int nodes = 1;  ///< Of the plan.
    bool asynchronous = false;
    bool serial = false;    ///< One event at a time.
    bool scripted = false;  ///< See `ModuleType::scripted`.
    bool awaits = false;    ///< Some module is a coroutine.
  };

  explicit BatchSizer(const Setup& setup);

  /// The most batches that will ever be in flight.
  int slots() const { return slots_; }
  int batchSize() const { return size_; }
  int allowedInFlight() const { return allowedInFlight_; }
  /// How long a batch may be kept open for a slow source.
  double claimSeconds() const;

  /// A batch has run, and has spent that long waiting for its device.
  void waited(double seconds) { shortestWait_ = std::fmin(shortestWait_, seconds); }
  /// A batch has ended. `memory` is what all batches together may use.
  void completed(int events, double hostSeconds, std::size_t bytes, std::size_t memory);
  /// A batch of that many events has not fitted.
  void ranOutOfMemory(int events);
  /// See `BatchSource::leastBatch`.
  void setLeastSize(int events);

 private:
  bool hasLongKernels() const;
  void update();

  Setup setup_;
  int slots_;
  int size_ = 1;
  int allowedInFlight_ = 1;

  double secondsEach_ = 0;
  double recentSeconds_ = 0, recentEvents_ = 0;  ///< Sums in which old batches fade.
  double shortestWait_ = NAN;
  double bytesEach_ = 0;
  double memory_ = 0;
  int largest_ = 0;           ///< Of the batches that have ended.
  int mostInFlight_;          ///< Grows as batches end, and shrinks when memory runs out.
  int sizeCap_ = mostEvents;  ///< Is halved when even a single batch does not fit.
  int leastSize_ = 1;
  int batchesSinceShortage_ = 0;
  bool memoryRanOut_ = false;
};

}  // namespace convoy::detail
