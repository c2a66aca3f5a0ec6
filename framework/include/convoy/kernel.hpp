/// What every kernel may use, on the CPU and on a card alike.
#pragma once

#include <atomic>
#include <cstdint>
#include <type_traits>

/// Marks a kernel, or a function that kernels call.
#ifdef __CUDACC__
#define CONVOY_KERNEL __host__ __device__ inline
#else
#define CONVOY_KERNEL inline
#endif

namespace convoy {

namespace detail {

/// Says which module raised an error, and why. Lives on the host; kernels only pass its address on.
struct FaultSite;

/// A word for each event, in memory that both sides reach, so that the absence of errors costs
/// no transfer.
struct Alarm {
  const FaultSite** word;
  const FaultSite* site;

  /// The first error stays, since later ones are likely its consequences.
  CONVOY_KERNEL void raise() const {
#ifdef __CUDA_ARCH__
    const FaultSite* volatile* shared = word;
    if (*shared == nullptr) *shared = site;
#else
    const FaultSite* none = nullptr;
    std::atomic_ref(*word).compare_exchange_strong(none, site);
#endif
  }
};

template <class T>
concept AtomicInteger = std::is_integral_v<T> && (sizeof(T) == 4 || sizeof(T) == 8);

/// CUDA overloads its atomics on `long long`, which `std::int64_t` is not.
template <class T>
using CudaWord =
    std::conditional_t<std::is_integral_v<T> && sizeof(T) == 8,
                       std::conditional_t<std::is_signed_v<T>, long long, unsigned long long>, T>;

}  // namespace detail

/// Lets a kernel fail its event; made by `ScopedContext::check`. The kernel itself runs on.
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

// The atomics are relaxed, span the device and return the value that they replaced.

template <class T>
  requires detail::AtomicInteger<T> || std::is_floating_point_v<T>
CONVOY_KERNEL T atomicAdd(T& target, std::type_identity_t<T> value) {
#ifdef __CUDA_ARCH__
  using Word = std::conditional_t<std::is_integral_v<T> && sizeof(T) == 8, unsigned long long, T>;
  return static_cast<T>(::atomicAdd(reinterpret_cast<Word*>(&target), static_cast<Word>(value)));
#else
  return std::atomic_ref(target).fetch_add(value, std::memory_order_relaxed);
#endif
}

/// Stores `value` if `target` equals `expected`.
template <detail::AtomicInteger T>
CONVOY_KERNEL T atomicCompareExchange(T& target, std::type_identity_t<T> expected,
                                      std::type_identity_t<T> value) {
#ifdef __CUDA_ARCH__
  using Word = std::make_unsigned_t<detail::CudaWord<T>>;
  return static_cast<T>(::atomicCAS(reinterpret_cast<Word*>(&target), static_cast<Word>(expected),
                                    static_cast<Word>(value)));
#else
  std::atomic_ref(target).compare_exchange_strong(expected, value, std::memory_order_relaxed);
  return expected;
#endif
}

/// Reads a word that other threads may be changing.
template <detail::AtomicInteger T>
CONVOY_KERNEL T atomicLoad(T& target) {
#ifdef __CUDA_ARCH__
  return static_cast<volatile T&>(target);
#else
  return std::atomic_ref(target).load(std::memory_order_relaxed);
#endif
}

template <detail::AtomicInteger T>
CONVOY_KERNEL T atomicMin(T& target, std::type_identity_t<T> value) {
#ifdef __CUDA_ARCH__
  using Word = detail::CudaWord<T>;
  return static_cast<T>(::atomicMin(reinterpret_cast<Word*>(&target), static_cast<Word>(value)));
#else
  T seen = atomicLoad(target);
  while (value < seen && !std::atomic_ref(target).compare_exchange_weak(seen, value)) {
  }
  return seen;
#endif
}

template <detail::AtomicInteger T>
CONVOY_KERNEL T atomicMax(T& target, std::type_identity_t<T> value) {
#ifdef __CUDA_ARCH__
  using Word = detail::CudaWord<T>;
  return static_cast<T>(::atomicMax(reinterpret_cast<Word*>(&target), static_cast<Word>(value)));
#else
  T seen = atomicLoad(target);
  while (seen < value && !std::atomic_ref(target).compare_exchange_weak(seen, value)) {
  }
  return seen;
#endif
}

}  // namespace convoy
