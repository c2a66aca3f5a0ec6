/// Sums of doubles with no rounding on the way. They are kept in fixed point, as integers, so they
/// do not depend on the order of the terms, on threads, or on the device.
#pragma once

#include <cstring>
#include <vector>

#include <convoy/kernel.hpp>

namespace convoy::histogram {

/// A double as a number in base 2^32, whose digit 0 begins at the least bit that any double has. At
/// most three digits are not zero. A sum of 2^30 digits still fits into 64 bits.
struct Digits {
  static constexpr int bits = 32;
  /// The two places above the highest that a finite double has count the infinities of each sign.
  static constexpr int plusInfinity = 66, minusInfinity = 67;

  CONVOY_KERNEL explicit Digits(double value) {
    std::uint64_t raw = 0;
    std::memcpy(&raw, &value, sizeof raw);
    const bool negative = raw >> 63 != 0;
    const int exponent = static_cast<int>(raw >> 52) & 0x7FF;
    const std::uint64_t fraction = raw & ((std::uint64_t{1} << 52) - 1);
    if (exponent == 0x7FF) {  // A NaN counts as both.
      first = plusInfinity;
      low = fraction != 0 || !negative ? 1 : 0;
      middle = fraction != 0 || negative ? 1 : 0;
      return;
    }
    const std::uint64_t mantissa = exponent > 0 ? fraction | std::uint64_t{1} << 52 : fraction;
    const int position = exponent > 0 ? exponent - 1 : 0, shift = position % bits;
    const std::uint64_t upper = mantissa >> (bits - shift);
    const std::int64_t sign = negative ? -1 : 1;
    first = position / bits;
    low = sign * static_cast<std::uint32_t>(mantissa << shift);
    middle = sign * static_cast<std::uint32_t>(upper);
    high = sign * static_cast<std::uint32_t>(upper >> bits);
  }

  /// Calls `use(place, digit)` for each digit that is not zero.
  template <class Use>
  CONVOY_KERNEL void forEach(const Use& use) const {
    if (low != 0) use(first, low);
    if (middle != 0) use(first + 1, middle);
    if (high != 0) use(first + 2, high);
  }

  int first = 0;  ///< The place of `low`.
  std::int64_t low = 0, middle = 0, high = 0;
};

/// The places that some numbers need. Weights of a like size need two or three.
struct Places {
  int first = 0, count = 0;

  void include(int place);
  void include(double value) {
    Digits(value).forEach([this](int place, std::int64_t /*digit*/) { include(place); });
  }
};

/// A sum for each bin.
class ExactSums {
 public:
  using Wide = __int128_t;

  explicit ExactSums(int bins = 0) : bins_(bins) {}

  void add(int bin, int place, Wide digit) {
    if (digit == 0) return;
    if (place < places_.first || place >= places_.first + places_.count) widen(place);
    digits_[static_cast<std::size_t>(bin) * places_.count + place - places_.first] += digit;
  }
  void addTimes(int bin, const Digits& value, std::int64_t times) {
    value.forEach([&](int place, std::int64_t digit) { add(bin, place, Wide{digit} * times); });
  }
  /// The sum, which is rounded only here.
  double value(int bin) const;

 private:
  void widen(int place);

  int bins_;
  Places places_;
  std::vector<Wide> digits_;  ///< By bin, and then by place. They are never carried.
};

}  // namespace convoy::histogram
