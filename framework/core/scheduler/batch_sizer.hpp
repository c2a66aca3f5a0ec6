#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace convoy::detail {

/// What one node has spent on one batch.
struct NodeCost {
  int events = 0;
  double seconds = 0;           ///< On the host.
  std::int64_t bytesMoved = 0;  ///< Between host and device.
};

/// Chooses the size of batches and the number in flight. Not thread-safe.
///
/// Its model is that a node takes a fixed time for a batch, and a time for each event. It learns
/// both, and makes a batch just large enough for the fixed times not to matter. A larger one would
/// only leave the cache, and take more memory.
class BatchSizer {
 public:
  static constexpr int mostEvents = 1 << 16;

  struct Setup {
    std::optional<int> fixedSize{};
    int threads = 1;
    int devices = 1;
    bool asynchronous = false;
    bool serial = false;    ///< One event at a time.
    bool awaits = false;    ///< Some module is a coroutine.
    bool scripted = false;  ///< Some module needs an interpreter, which one thread has at a time.
  };

  explicit BatchSizer(const Setup& setup);

  /// The most batches that will ever be in flight.
  int slots() const { return slots_; }
  int batchSize() const { return size_; }
  /// The size of the batch that is about to be claimed. Now and then it is 1, to measure the fixed
  /// times again.
  int nextBatch();
  int allowedInFlight() const { return std::min(allowedInFlight_, tried_); }
  /// How long a batch may be kept open for a slow source.
  double claimSeconds() const { return setup_.fixedSize ? 0.5 : 0.01; }

  /// A batch has ended, after waiting that long for its device. The source is the first of the
  /// `costs`, and `memory` is what all batches together may use.
  void completed(int events, std::span<const NodeCost> costs, double waited, std::size_t bytes,
                 std::size_t memory);
  /// A batch of that many events has not fitted.
  void ranOutOfMemory(int events);
  /// See `BatchSource::leastBatch`.
  void setLeastSize(int events);

 private:
  struct NodeModel {
    NodeCost quickest{0, HUGE_VAL};  ///< Of all batches in which it had events.
    double secondsEach = HUGE_VAL;
    double share = 1;  ///< Of a batch's events, those that it runs for.
  };

  double bestSize() const;
  void update();
  void recoverFromShortage();

  Setup setup_;
  int slots_;
  int size_ = 1;
  int allowedInFlight_ = 1;
  std::int64_t claimed_ = 0;

  std::vector<NodeModel> nodes_;
  double recentSeconds_ = 0, recentEvents_ = 0, recentOnBus_ = 0;
  double shortestWait_ = HUGE_VAL;
  double unqueuedWait_ = HUGE_VAL;  ///< The last while few batches were in flight.
  double bytesEach_ = 0;
  double memory_ = 0;
  int largest_ = 0;  ///< Of the batches that have ended.
  const int firstInFlight_;
  int tried_ =
      firstInFlight_;  ///< How many batches may be in flight while the first size is being found.
  int mostInFlight_;   ///< Is halved when memory runs out.
  int sizeCap_ = mostEvents;  ///< Is halved when even a single batch does not fit.
  int leastSize_ = 1;
  std::optional<int> batchesSinceShortage_;
};

}  // namespace convoy::detail
