/// The handle that a cooperative kernel gets.
#pragma once

#include <cstddef>
#include <utility>

#include <convoy/warp.hpp>

namespace convoy {

/// The shape of one event's cooperative launch.
struct Grid {
  int blocks = 1;
  int threads = 128;  ///< A multiple of 32, up to 1024. The CPU device runs one thread a block.
  int sharedBytes = 0;
};

/// The indices that fall to one thread, for a range-based `for`.
class StridedRange {
 public:
  CONVOY_KERNEL StridedRange(int first, int last, int step)
      : at_(first), last_(last), step_(step) {}

  struct End {};
  CONVOY_KERNEL StridedRange begin() const { return *this; }
  CONVOY_KERNEL static End end() { return {}; }
  CONVOY_KERNEL int operator*() const { return at_; }
  CONVOY_KERNEL void operator++() { at_ += step_; }
  CONVOY_KERNEL bool operator!=(End /*end*/) const { return at_ < last_; }

 private:
  int at_, last_, step_;
};

/// One block of one event's launch. `sync`, the reductions and the scan are collective: every
/// thread of the block calls them, and every thread gets the result. Only `sync` orders memory.
class Block {
 public:
  template <class T>
  struct Scan {
    T before;  ///< The sum over the threads of lower number.
    T total;
  };
  struct Least {
    double value;
    int index;
  };

  /// `host` is set only on the simulated device, and `thread` then says which of those this is.
  CONVOY_KERNEL Block(int index, int count, std::byte* shared, detail::HostThreads* host = nullptr,
                      int thread = 0)
      : index_(index),
        count_(count),
        shared_(shared),
        host_(host),
        thread_(thread),
        threads_(host != nullptr ? host->count : 1) {}

  /// This block's number among the `count()` blocks of its event.
  CONVOY_KERNEL int index() const { return index_; }
  CONVOY_KERNEL int count() const { return count_; }

#ifdef __CUDA_ARCH__
  CONVOY_KERNEL int thread() const { return static_cast<int>(threadIdx.x); }
  CONVOY_KERNEL int threads() const { return static_cast<int>(blockDim.x); }
  CONVOY_KERNEL void sync(detail::CallSite /*site*/ = {}) const { __syncthreads(); }
#else
  CONVOY_KERNEL int thread() const { return thread_; }
  CONVOY_KERNEL int threads() const { return threads_; }
  CONVOY_KERNEL void sync(detail::CallSite site = {}) const {
    if (host_ != nullptr) host_->meet(Host::Group::Block, {}, nullptr, site);
  }
#endif

  /// The warp that this thread is in.
  CONVOY_KERNEL Warp warp() const { return {thread(), host_}; }

  /// True for one thread of the block.
  CONVOY_KERNEL bool leader() const { return thread() == 0; }

  /// This thread's share of [first, last), dealt out over the block.
  CONVOY_KERNEL StridedRange range(int first, int last) const {
    return {first + thread(), last, threads()};
  }
  CONVOY_KERNEL StridedRange range(int size) const { return range(0, size); }

  /// This thread's share of [0, size), dealt out over all of the event's blocks.
  CONVOY_KERNEL StridedRange gridRange(int size) const {
    return {index_ * threads() + thread(), size, count_ * threads()};
  }

  /// The block's `Grid::sharedBytes` of memory, uninitialised and aligned to 16.
  template <class T>
  CONVOY_KERNEL T* shared() const {
    return reinterpret_cast<T*>(shared_);
  }

  template <class T>
  CONVOY_KERNEL T sum(T value, detail::CallSite site = {}) const {
    return reduce(value, [](T a, T b) { return a + b; }, site);
  }
  template <class T>
  CONVOY_KERNEL T min(T value, detail::CallSite site = {}) const {
    return reduce(value, [](T a, T b) { return b < a ? b : a; }, site);
  }
  template <class T>
  CONVOY_KERNEL T max(T value, detail::CallSite site = {}) const {
    return reduce(value, [](T a, T b) { return a < b ? b : a; }, site);
  }

  /// The least value with its index; of equal values, the least index. No value may be NaN.
  CONVOY_KERNEL Least argMin(double value, int index, detail::CallSite site = {}) const {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
    // The hardware reduces 32-bit integers only, so order the double by the halves of its bits.
    if (threads() == lanes) {
      const double plain = value + 0.0;  // -0 becomes +0
      const int flip = __double2hiint(plain) >> 31;
      const int high = __double2hiint(plain) ^ (flip & 0x7fffffff);
      const auto low = static_cast<unsigned>(__double2loint(plain) ^ flip);
      const int leastHigh = __reduce_min_sync(allLanes, high);
      const unsigned leastLow = __reduce_min_sync(allLanes, high == leastHigh ? low : ~0U);
      const int leastFlip = leastHigh >> 31;
      return {
          __hiloint2double(leastHigh ^ (leastFlip & 0x7fffffff),
                           static_cast<int>(leastLow) ^ leastFlip),
          __reduce_min_sync(allLanes, high == leastHigh && low == leastLow ? index : INT32_MAX)};
    }
#endif
#ifdef __CUDA_ARCH__
    const double least = min(value, site);
    return {least, min(value == least ? index : INT32_MAX, site)};
#else
    const auto lesser = [](Least a, Least b) {
      return b.value < a.value || (b.value == a.value && b.index < a.index) ? b : a;
    };
    return reduceOnHost(Least{value, index}, lesser, site);
#endif
  }

  /// Exclusive prefix sum over the block's threads.
  template <class T>
  CONVOY_KERNEL Scan<T> scan(T value, [[maybe_unused]] detail::CallSite site = {}) const {
#ifdef __CUDA_ARCH__
    const int lane = thread() % lanes;
    T upTo = value;
    for (int step = 1; step < lanes; step *= 2) {
      const T lower = __shfl_up_sync(allLanes, upTo, step);
      if (lane >= step) upTo += lower;
    }
    const T lower = __shfl_up_sync(allLanes, upTo, 1);
    Scan<T> result{lane == 0 ? T{} : lower, T{}};
    const T* totals = shareWarpValues(__shfl_sync(allLanes, upTo, lanes - 1));
    for (int other = 0; other < threads() / lanes; ++other) {
      if (other == thread() / lanes) result.before += result.total;
      result.total += totals[other];
    }
    return result;
#else
    if (host_ == nullptr) return {T{}, value};
    const auto addUp = [](std::span<Host::Word> words) {
      T total{};
      words.back() = Host::toWord(T{});
      for (Host::Word& word : words)
        total += Host::fromWord<T>(std::exchange(word, Host::toWord(total)));
    };
    const auto sums = host_->meet(Host::Group::Block, Host::toWord(value), addUp, site);
    return {Host::fromWord<T>(sums[thread_]), Host::fromWord<T>(sums.back())};
#endif
  }

 private:
  using Host = detail::HostThreads;
  static constexpr int lanes = Warp::lanesOnAGpu;
  static constexpr unsigned allLanes = Warp::allLanes;

  template <class T, class Combine>
  CONVOY_KERNEL T reduce(T value, [[maybe_unused]] Combine combine,
                         [[maybe_unused]] detail::CallSite site) const {
    static_assert(std::is_arithmetic_v<T>, "a block reduces numbers");
#ifdef __CUDA_ARCH__
    for (int step = lanes / 2; step > 0; step /= 2) {
      value = combine(value, __shfl_xor_sync(allLanes, value, step));
    }
    if (threads() == lanes) return value;
    const T* values = shareWarpValues(value);
    value = values[0];
    for (int other = 1; other < threads() / lanes; ++other) value = combine(value, values[other]);
    return value;
#else
    return reduceOnHost(value, combine, site);
#endif
  }

#ifndef __CUDA_ARCH__
  template <class T, class Combine>
  T reduceOnHost(T value, Combine /*combine*/, detail::CallSite site) const {
    if (host_ == nullptr) return value;
    const auto reduceAll = [](std::span<Host::Word> words) {
      T result = Host::fromWord<T>(words[0]);
      for (const Host::Word word : words.subspan(1, words.size() - 2))
        result = Combine()(result, Host::fromWord<T>(word));
      words.back() = Host::toWord(result);
    };
    return Host::fromWord<T>(
        host_->meet(Host::Group::Block, Host::toWord(value), reduceAll, site).back());
  }
#else
  template <class T>
  __device__ const T* shareWarpValues(T value) const {
    __shared__ T values[lanes];  // NOLINT(modernize-avoid-c-arrays)
    sync();                      // The previous collective may still be reading.
    if (thread() % lanes == 0) values[thread() / lanes] = value;
    sync();
    return values;
  }
#endif

  int index_, count_;
  std::byte* shared_;
  Host* host_;
  int thread_, threads_;  ///< A GPU has its own.
};

}  // namespace convoy
