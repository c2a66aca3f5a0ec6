/// The streams and CUDA events that events are given. A real stream takes half a megabyte of the
/// GPU and 30 µs to make, so these handles are made up.
#pragma once

#include <chrono>

#include "cuda/streams/timeline.hpp"

namespace convoy::cuda {

/// What Convoy knows of a stream that is not simply an event's own.
struct UserStream {
  std::mutex mutex;
  Place last;  ///< Behind the latest call that an event has made on it.
  // These three are set only if the handle is made up.
  unsigned flags = cudaStreamNonBlocking;
  int priority = 0, device = 0;
};

/// What Convoy knows of a CUDA event. Its latest recording is either a `place`, or in `real`.
struct UserEvent {
  using Clock = std::chrono::steady_clock;
  struct State {
    unsigned flags = cudaEventDefault;
    cudaEvent_t real = nullptr;  ///< For a handle that is made up, it is made on first need.
    Place place{};
    bool wasReached = false;  ///< It is known to be, so that CUDA need not be asked again.
    Clock::time_point recordedAt{}, reachedAt{};        ///< Set only if it is timed.
    std::pair<const Timeline*, std::uint64_t> asker{};  ///< The event that has last queried it,
    int queries = 0;                                    ///< and how often in a row.
    std::uint64_t recordings = 0;

    bool isTimed() const { return (flags & cudaEventDisableTiming) == 0; }
    /// `at` is empty for a real recording.
    void markRecorded(const Place& at) {
      place = at;
      wasReached = false;
      queries = 0;
      ++recordings;
      if (isTimed()) recordedAt = Clock::now();
    }
  };

  std::mutex mutex;
  State state;
};

/// Each byte of a range of zeros is a handle. They are given out in pages.
inline constexpr std::size_t handlesInPage = 1024;

/// A handle that is made up points into that range, which CUDA refuses if it ever gets one.
bool isMadeUp(const void* handle);
inline bool isDefault(cudaStream_t stream) {
  return stream == nullptr || stream == cudaStreamLegacy || stream == cudaStreamPerThread;
}

/// These make a record for a real handle that has none.
UserStream& recordOf(cudaStream_t stream);
UserEvent& recordOf(cudaEvent_t event);
/// These give null for a real handle that no event has used.
UserStream* findRecord(cudaStream_t stream);
UserEvent* findRecord(cudaEvent_t event);
/// To be called before a real handle is destroyed.
void forgetRecord(const void* handle);

/// The handles that `gpu.mergedStream()` gives, by the number of the event in its batch.
class OwnHandles {
 public:
  OwnHandles(Timeline& timeline, int device) : timeline_(timeline), device_(device) {}

  cudaStream_t operator[](std::size_t number) {
    if (number / handlesInPage >= pages_.size()) return addPagesUpTo(number);
    return reinterpret_cast<cudaStream_t>(pages_[number / handlesInPage] + number % handlesInPage);
  }

 private:
  cudaStream_t addPagesUpTo(std::size_t number);

  Timeline& timeline_;
  int device_;
  std::vector<std::byte*> pages_;
};

/// The timeline that has this among its `OwnHandles`, or null for any other stream.
Timeline* timelineOf(cudaStream_t stream);
/// The GPU of a handle that is made up.
int deviceOf(cudaStream_t stream);

/// One step's stock of handles for `cudaStreamCreate` and `cudaEventCreate`. Each handle has both
/// kinds of record.
class HandleStock {
 public:
  HandleStock() = default;
  HandleStock(const HandleStock&) = delete;
  HandleStock& operator=(const HandleStock&) = delete;
  ~HandleStock() { giveBack(); }

  void* take();
  /// The handle is not taken again before `giveBack`. If another event of the batch got it, an
  /// allocator would take the two events for one stream.
  void retire(void* handle) { retired_.push_back(handle); }
  void giveBack();
  /// For a thread that has no stock.
  static void giveBack(void* handle);

 private:
  std::vector<void*> unused_, retired_;
};

}  // namespace convoy::cuda
