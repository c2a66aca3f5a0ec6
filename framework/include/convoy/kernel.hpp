/// What every kernel may use, on the CPU and on a GPU alike.
#pragma once

#include <atomic>
#include <cstdint>
#include <type_traits>

#include <convoy/atomics.hpp>

namespace convoy {

namespace detail {

/// Says which module raised an error, and why. Lives on the host; kernels only pass its address on.
struct AlarmCause;

/// An event's entry in a mask, which lies on the device. Kernels skip the event once it is not 0.
using MaskWord = int;

CONVOY_KERNEL bool isMasked(MaskWord& word) {
#ifdef __CUDA_ARCH__
  return static_cast<volatile MaskWord&>(word) != 0;
#else
  return std::atomic_ref(word).load(std::memory_order_acquire) != 0;
#endif
}

CONVOY_KERNEL void maskEvent(MaskWord& word) {
#ifdef __CUDA_ARCH__
  static_cast<volatile MaskWord&>(word) = 1;
#else
  std::atomic_ref(word).store(1, std::memory_order_release);
#endif
}

/// The way in which a kernel fails its event.
struct Alarm {
  /// The event's word in pinned memory, so that the absence of errors costs no transfer.
  const AlarmCause** word;
  const AlarmCause* site;
  MaskWord* mask;

  /// The first error stays, since later ones are likely its consequences. It is written before the
  /// mask, so the host never takes what a skipped kernel left behind for a result.
  CONVOY_KERNEL void raise() const {
#ifdef __CUDA_ARCH__
    const AlarmCause* volatile* shared = word;
    if (*shared == nullptr) *shared = site;
    __threadfence_system();
#else
    const AlarmCause* none = nullptr;
    std::atomic_ref(*word).compare_exchange_strong(none, site);
#endif
    maskEvent(*mask);
  }
};

}  // namespace detail

/// Lets a kernel fail its event; made by `ScopedContext::check`. The thread that calls it runs on,
/// but no later kernel of this module, or of one that depends on it, runs for the event.
class Check {
 public:
  explicit Check(detail::Alarm alarm) : alarm_(alarm) {}

  /// Fails the event unless `holds`, and returns `holds`.
  CONVOY_KERNEL bool operator()(bool holds) const {
    if (!holds) alarm_.raise();
    return holds;
  }

 private:
  detail::Alarm alarm_;
};

/// Lets a kernel of a filter reject its event. An event that no kernel rejects has passed.
class Decision {
 public:
  explicit Decision(detail::MaskWord* mask) : mask_(mask) {}

  CONVOY_KERNEL void reject() const { detail::maskEvent(*mask_); }

 private:
  detail::MaskWord* mask_;
};

// A kernel of a batch module has to say which event it means, by its place in the `EventBatch`.

/// As `Check`; made by `BatchContext::check`.
struct BatchCheck {
  detail::Alarm convoyFirst;  ///< The words of the other events follow those of the batch's first.
  const int* convoyEvents;

  CONVOY_KERNEL bool operator()(int event, bool holds) const {
    const auto [word, site, mask] = convoyFirst;
    if (!holds) detail::Alarm{word + convoyEvents[event], site, mask + convoyEvents[event]}.raise();
    return holds;
  }
};

/// As `Decision`, for a `BatchFilter`.
struct BatchDecision {
  detail::MaskWord* convoyMask;
  const int* convoyEvents;

  CONVOY_KERNEL void reject(int event) const { detail::maskEvent(convoyMask[convoyEvents[event]]); }
};

/// For a kernel of a batch module: the event that has `row`, given the offsets of `events` events.
CONVOY_KERNEL int eventOfRow(int row, const std::int64_t* offsets, int events) {
  int event = 0;
  for (int end = events; end - event > 1;) {
    const int middle = (event + end) / 2;
    (offsets[middle] <= row ? event : end) = middle;
  }
  return event;
}

}  // namespace convoy
