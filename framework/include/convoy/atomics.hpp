/// The atomics of kernels. They are relaxed, span the device and return the value that they
/// replaced.
#pragma once

#include <atomic>
#include <bit>
#include <type_traits>

#include <convoy/detail/kernel_macro.hpp>

namespace convoy {

namespace detail {

template <class T>
concept AtomicInteger = std::is_integral_v<T> && (sizeof(T) == 4 || sizeof(T) == 8);

template <class T>
concept AtomicReal = std::is_same_v<T, float> || std::is_same_v<T, double>;

template <class T>
using BitsOf = std::conditional_t<sizeof(T) == 8, unsigned long long, unsigned>;

/// CUDA overloads its atomics on `long long`, which `std::int64_t` is not.
template <class T>
using CudaWord =
    std::conditional_t<std::is_integral_v<T> && sizeof(T) == 8,
                       std::conditional_t<std::is_signed_v<T>, long long, unsigned long long>, T>;

}  // namespace detail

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

template <class T>
  requires detail::AtomicInteger<T> || std::is_floating_point_v<T>
CONVOY_KERNEL T atomicSub(T& target, std::type_identity_t<T> value) {
  if constexpr (std::is_integral_v<T>) {
    return atomicAdd(target, static_cast<T>(0 - static_cast<std::make_unsigned_t<T>>(value)));
  } else {
    return atomicAdd(target, -value);
  }
}

template <class T>
  requires detail::AtomicInteger<T> || detail::AtomicReal<T>
CONVOY_KERNEL T atomicExchange(T& target, std::type_identity_t<T> value) {
#ifdef __CUDA_ARCH__
  using Word = detail::BitsOf<T>;
  return std::bit_cast<T>(
      ::atomicExch(reinterpret_cast<Word*>(&target), std::bit_cast<Word>(value)));
#else
  return std::atomic_ref(target).exchange(value, std::memory_order_relaxed);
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

template <detail::AtomicInteger T>
CONVOY_KERNEL T atomicAnd(T& target, std::type_identity_t<T> value) {
#ifdef __CUDA_ARCH__
  using Word = detail::BitsOf<T>;
  return static_cast<T>(::atomicAnd(reinterpret_cast<Word*>(&target), static_cast<Word>(value)));
#else
  return std::atomic_ref(target).fetch_and(value, std::memory_order_relaxed);
#endif
}

template <detail::AtomicInteger T>
CONVOY_KERNEL T atomicOr(T& target, std::type_identity_t<T> value) {
#ifdef __CUDA_ARCH__
  using Word = detail::BitsOf<T>;
  return static_cast<T>(::atomicOr(reinterpret_cast<Word*>(&target), static_cast<Word>(value)));
#else
  return std::atomic_ref(target).fetch_or(value, std::memory_order_relaxed);
#endif
}

template <detail::AtomicInteger T>
CONVOY_KERNEL T atomicXor(T& target, std::type_identity_t<T> value) {
#ifdef __CUDA_ARCH__
  using Word = detail::BitsOf<T>;
  return static_cast<T>(::atomicXor(reinterpret_cast<Word*>(&target), static_cast<Word>(value)));
#else
  return std::atomic_ref(target).fetch_xor(value, std::memory_order_relaxed);
#endif
}

namespace detail {

/// Stores `value` for as long as `replaces` holds of what `target` has.
template <AtomicReal T, class Replaces>
CONVOY_KERNEL T replaceWhile(T& target, T value, Replaces replaces) {
#ifdef __CUDA_ARCH__
  auto& bits = reinterpret_cast<BitsOf<T>&>(target);
  BitsOf<T> seen = atomicLoad(bits);
  for (BitsOf<T> expected = ~seen; expected != seen && replaces(std::bit_cast<T>(seen));) {
    expected = seen;
    seen = atomicCompareExchange(bits, expected, std::bit_cast<BitsOf<T>>(value));
  }
  return std::bit_cast<T>(seen);
#else
  T seen = std::atomic_ref(target).load(std::memory_order_relaxed);
  while (replaces(seen) && !std::atomic_ref(target).compare_exchange_weak(seen, value)) {
  }
  return seen;
#endif
}

}  // namespace detail

// A NaN is never stored, and never replaced.

template <detail::AtomicReal T>
CONVOY_KERNEL T atomicMin(T& target, std::type_identity_t<T> value) {
  return detail::replaceWhile(target, value, [value](T seen) { return value < seen; });
}

template <detail::AtomicReal T>
CONVOY_KERNEL T atomicMax(T& target, std::type_identity_t<T> value) {
  return detail::replaceWhile(target, value, [value](T seen) { return seen < value; });
}

}  // namespace convoy
