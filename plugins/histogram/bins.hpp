/// A filled histogram, and its CSV form.
#pragma once

#include <cmath>
#include <cstdint>
#include <istream>
#include <string>
#include <vector>

namespace convoy::histogram {

struct Bin {
  double low = 0, high = 0;
  double sum = 0;       ///< Of the weights.
  double variance = 0;  ///< The sum of their squares.
  std::int64_t entries = 0;

  double error() const { return std::sqrt(variance); }
};

/// From the underflow to the overflow.
using Bins = std::vector<Bin>;

inline constexpr double largestEdge = 1e100;
inline constexpr std::string_view csvHeader = "low,high,sum_w,error,sum_w2,entries";

/// The edges are worked out from the limits as they were typed, so that 0.1 to 0.9 in 8 bins has an
/// edge at 0.3 and not just above it. Throws `Error` unless they rise.
std::vector<double> equalEdges(double min, double max, int bins);

std::string toCsv(const Bins& bins);
/// Reads what `toCsv` wrote, up to an empty line. Throws `Error` if it is something else.
Bins fromCsv(std::istream& text);
/// Throws `Error` if the edges differ.
void add(Bins& total, const Bins& more);

}  // namespace convoy::histogram
