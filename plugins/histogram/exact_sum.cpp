#include "histogram/exact_sum.hpp"

#include <algorithm>
#include <cmath>

namespace convoy::histogram {

void Places::include(int place) {
  const int end = count > 0 ? std::max(first + count, place + 1) : place + 1;
  first = count > 0 ? std::min(first, place) : place;
  count = end - first;
}

void ExactSums::widen(int place) {
  Places wider = places_;
  wider.include(place);
  std::vector<Wide> digits(static_cast<std::size_t>(bins_) * wider.count);
  for (std::size_t bin = 0; places_.count > 0 && bin < static_cast<std::size_t>(bins_); ++bin) {
    std::copy_n(&digits_[bin * places_.count], places_.count,
                &digits[bin * wider.count + places_.first - wider.first]);
  }
  places_ = wider;
  digits_ = std::move(digits);
}

double ExactSums::value(int bin) const {
  const int end = places_.first + places_.count;
  const auto digitAt = [&](int place) -> Wide {
    if (place < places_.first || place >= end) return 0;
    return digits_[static_cast<std::size_t>(bin) * places_.count + place - places_.first];
  };
  const bool above = digitAt(Digits::plusInfinity) > 0, below = digitAt(Digits::minusInfinity) > 0;
  if (above && below) return NAN;
  if (above || below) return above ? HUGE_VAL : -HUGE_VAL;

  // Carrying gives each sum one set of digits, however it was come by. A carry that stays at -1
  // shows that the sum is negative, and its opposite is taken instead.
  constexpr int leastExponent = -1074;
  for (int sign = 1;; sign = -1) {
    long double sum = 0;
    Wide carry = 0;
    for (int place = places_.first; place < end || (carry != 0 && carry != -1); ++place) {
      carry += sign * digitAt(place);
      sum += std::ldexp(static_cast<long double>(static_cast<std::uint32_t>(carry)),
                        leastExponent + Digits::bits * place);
      carry >>= Digits::bits;
    }
    if (carry == 0) return sign * static_cast<double>(sum);
  }
}

}  // namespace convoy::histogram
