#pragma once

#include <convoy/detail/host_threads.hpp>

namespace convoy {

/// The threads of a block that a GPU runs together, which are its *lanes*. All functions but the
/// first two are collective: every lane calls them. Only `sync` orders memory.
class Warp {
 public:
  static constexpr int lanesOnAGpu = 32;

  /// From 0 to `lanes() - 1`.
  CONVOY_KERNEL int lane() const { return lane_; }
  /// 32, or 1 on the CPU device.
  CONVOY_KERNEL int lanes() const {
#ifdef __CUDA_ARCH__
    return lanesOnAGpu;
#else
    return host_ != nullptr ? lanesOnAGpu : 1;
#endif
  }

  /// The `value` of the lane `from`, or the caller's own if there is no such lane. Each lane names
  /// its own: `lane() - 1` shifts the values up, and `lane() ^ 1` swaps them in pairs.
  template <class T>
  CONVOY_KERNEL T shuffle(T value, int from, [[maybe_unused]] detail::CallSite site = {}) const {
    static_assert(std::is_arithmetic_v<T> && sizeof(T) <= 8, "a warp shuffles numbers");
    if (from < 0 || from >= lanes()) from = lane_;
#ifdef __CUDA_ARCH__
    // NOLINTNEXTLINE(readability-implicit-bool-conversion): a GPU shuffles nothing below an int
    return static_cast<T>(__shfl_sync(allLanes, +value, from));
#else
    if (host_ == nullptr) return value;
    return Host::fromWord<T>(
        host_->meet(Host::Group::Warp, Host::toWord(value), nullptr, site)[from]);
#endif
  }

  /// Bit i is set if lane i has voted true.
  CONVOY_KERNEL std::uint32_t ballot(bool vote, [[maybe_unused]] detail::CallSite site = {}) const {
#ifdef __CUDA_ARCH__
    return __ballot_sync(allLanes, vote ? 1 : 0);
#else
    if (host_ == nullptr) return vote ? 1 : 0;
    const auto count = [](std::span<Host::Word> votes) {
      std::uint32_t bits = 0;
      for (int voter = 0; voter < lanesOnAGpu; ++voter)
        bits |= Host::fromWord<std::uint32_t>(votes[voter]) << voter;
      votes.back() = Host::toWord(bits);
    };
    return Host::fromWord<std::uint32_t>(
        host_->meet(Host::Group::Warp, Host::toWord(vote ? 1U : 0U), count, site).back());
#endif
  }
  CONVOY_KERNEL bool any(bool vote, detail::CallSite site = {}) const {
    return ballot(vote, site) != 0;
  }
  CONVOY_KERNEL bool all(bool vote, detail::CallSite site = {}) const {
    return ballot(!vote, site) == 0;
  }

  CONVOY_KERNEL void sync([[maybe_unused]] detail::CallSite site = {}) const {
#ifdef __CUDA_ARCH__
    __syncwarp();
#else
    if (host_ != nullptr) host_->meet(Host::Group::Warp, {}, nullptr, site);
#endif
  }

 private:
  friend class Block;
  using Host = detail::HostThreads;
  static constexpr unsigned allLanes = ~0U;

  CONVOY_KERNEL Warp(int thread, Host* host) : lane_(thread % lanesOnAGpu), host_(host) {}

  int lane_;
  Host* host_;
};

}  // namespace convoy
