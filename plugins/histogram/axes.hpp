/// The axes of a picture, with their ticks.
#pragma once

#include <string>
#include <vector>

#include "histogram/bins.hpp"

namespace convoy::histogram {

struct Axis {
  enum class Kind : std::uint8_t { Linear, Logarithmic, Integers };

  double low, high;
  Kind kind;
  double from, to;  ///< In the picture.

  /// An axis that shows all these bins.
  static Axis ofBins(const std::vector<double>& edges, bool integers, double from, double to);
  /// An axis that shows all these sums with their errors. `headroom` is the share that is added
  /// above them.
  static Axis ofSums(const std::vector<Sum>& sums, bool logarithmic, double headroom, double from,
                     double to);

  /// A value beyond the axis is put at its end.
  double place(double value) const;
  /// A bin of integers is drawn round those that it holds, so that each stands above its own tick.
  double placeEdge(double edge) const {
    return place(kind == Kind::Integers ? std::ceil(edge) - 0.5 : edge);
  }
};

/// The box of two axes, with their ticks and numbers.
std::string drawFrame(const Axis& x, const Axis& y, bool numbersBelow = true);
/// Ticks and numbers to the right of `x`, as for a colour scale.
std::string drawScale(const Axis& axis, double x);

}  // namespace convoy::histogram
