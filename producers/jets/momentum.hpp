/// Four-momenta, with FastJet's conventions where a quantity has no finite value.
#pragma once

#include <cmath>
#include <numbers>

#include <convoy/jets.hpp>

namespace convoy::jets {

inline constexpr double pi = std::numbers::pi;

struct alignas(16) Momentum {
  double px, py, pz, energy;

  CONVOY_KERNEL Momentum operator+(const Momentum& other) const {
    return {px + other.px, py + other.py, pz + other.pz, energy + other.energy};
  }

  CONVOY_KERNEL double pt2() const { return px * px + py * py; }
  CONVOY_KERNEL double mass2() const { return (energy + pz) * (energy - pz) - pt2(); }
  CONVOY_KERNEL double mass() const { return std::copysign(std::sqrt(std::abs(mass2())), mass2()); }

  CONVOY_KERNEL double phi() const {
    const double angle = pt2() == 0 ? 0 : std::atan2(py, px);
    return angle <= -pi ? pi : angle;
  }

  /// A spacelike momentum counts as massless. Along the beam the value is huge, but differs from
  /// one momentum to another.
  CONVOY_KERNEL double rapidity() const {
    const double forward = energy + std::abs(pz);
    const double ratio = (pt2() + (mass2() > 0 ? mass2() : 0)) / (forward * forward);
    const double size = ratio > 0 && ratio < HUGE_VAL ? -0.5 * std::log(ratio) : 1e5 + std::abs(pz);
    return pz < 0 ? -size : size;
  }

  /// False for a NaN too. Within the bound, no square or distance overflows.
  CONVOY_KERNEL bool sane() const {
    return std::abs(px) + std::abs(py) + std::abs(pz) + std::abs(energy) < 1e100;
  }
};

CONVOY_KERNEL Momentum momentumOf(const FourMomenta::ConstView& particles, int i) {
  return {particles.px[i], particles.py[i], particles.pz[i], particles.energy[i]};
}

}  // namespace convoy::jets
