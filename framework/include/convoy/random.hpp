#pragma once

#include <cmath>

#include <convoy/kernel.hpp>

namespace convoy {

/// A sequence of random numbers that is a pure function of its key, for the host and for kernels:
/// the Philox-4x32-10 generator of Salmon, Moraes, Dror and Shaw (2011). A copy repeats the
/// sequence, so give each element of a kernel its own `fork`.
class Random {
 public:
  using result_type = std::uint64_t;

  CONVOY_KERNEL explicit Random(std::uint64_t key) : key_(key) {}

  /// An independent sequence for each `index`.
  CONVOY_KERNEL Random fork(std::uint64_t index) const { return Random(philox(index, 1)); }

  /// 64 random bits. With `min` and `max`, this suits the standard library's distributions.
  CONVOY_KERNEL result_type operator()() { return philox(drawn_++, 0); }
  static constexpr result_type min() { return 0; }
  static constexpr result_type max() { return UINT64_MAX; }

  /// Uniform in [0, 1).
  CONVOY_KERNEL double uniform() { return static_cast<double>((*this)() >> 11) * 0x1p-53; }

  /// Normal, with mean 0 and width 1.
  CONVOY_KERNEL double normal() {
    const double radius = std::sqrt(-2 * std::log(1 - uniform()));
    return radius * std::cos(6.283185307179586 * uniform());
  }

 private:
  CONVOY_KERNEL std::uint64_t philox(std::uint64_t counter, std::uint32_t purpose) const {
    using Word = std::uint32_t;
    auto a = static_cast<Word>(counter), b = static_cast<Word>(counter >> 32);
    Word c = purpose, d = 0;
    auto keyLow = static_cast<Word>(key_), keyHigh = static_cast<Word>(key_ >> 32);
    for (int round = 0; round < 10; ++round) {
      const std::uint64_t first = std::uint64_t{0xD2511F53} * a;
      const std::uint64_t second = std::uint64_t{0xCD9E8D57} * c;
      a = static_cast<Word>(second >> 32) ^ b ^ keyLow;
      b = static_cast<Word>(second);
      c = static_cast<Word>(first >> 32) ^ d ^ keyHigh;
      d = static_cast<Word>(first);
      keyLow += 0x9E3779B9;
      keyHigh += 0xBB67AE85;
    }
    return std::uint64_t{b} << 32 | a;
  }

  std::uint64_t key_;
  std::uint64_t drawn_ = 0;
};

}  // namespace convoy
