/// Finds the bin of a row, on the host or on the device.
#pragma once

#include <cmath>

#include <convoy/kernel.hpp>
#include <convoy/schema.hpp>

namespace convoy::histogram {

/// A column of a batch, and the bounds that its values are compared with.
struct BinnedColumn {
  const void* values = nullptr;
  ColumnType type = ColumnType::Double;
  /// The edges, after minus infinity and before a NaN. Bin i begins at `bounds[i]`.
  const double* bounds = nullptr;
  int edges = 0;
  double binsInUnit = 0;

  CONVOY_KERNEL double at(std::int64_t row) const {
    return visit(
        type, [&]<class T>(T) { return static_cast<double>(static_cast<const T*>(values)[row]); });
  }

  /// For equal bins, this is nearly always the right one. The bounds themselves decide.
  CONVOY_KERNEL int guessBin(double value) const {
    const double place = 1 + (value - bounds[1]) * binsInUnit, last = edges;
    const double capped = place < last ? place : last;
    return static_cast<int>(capped > 0 ? capped : 0);
  }
  /// False for what is not a number.
  CONVOY_KERNEL bool isInBin(double value, int bin) const {
    return value >= bounds[bin] && !(value >= bounds[bin + 1]);
  }
  /// Bin 0 is the underflow and bin `edges` the overflow, which also takes what is not a number.
  CONVOY_KERNEL int binOf(double value) const {
    if (const int guess = guessBin(value); isInBin(value, guess)) return guess;
    if (std::isnan(value)) return edges;
    int bin = 0;
    for (int above = edges + 1; above - bin > 1;) {
      const int middle = (bin + above) / 2;
      (bounds[middle] <= value ? bin : above) = middle;
    }
    return bin;
  }
};

struct Binning {
  struct Found {
    int bin;
    bool isNan;
  };

  BinnedColumn x, y;  ///< The second has no edges in one dimension.

  CONVOY_KERNEL int bins() const { return (x.edges + 1) * (y.edges + 1); }
  /// In one dimension.
  CONVOY_KERNEL Found findAcross(double value) const {
    // NOLINTNEXTLINE(readability-redundant-casting): under nvcc, glibc 2.17 gives an int
    return {x.binOf(value), static_cast<bool>(std::isnan(value))};
  }
  CONVOY_KERNEL Found find(std::int64_t row) const {
    const Found across = findAcross(x.at(row));
    if (y.edges == 0) return across;
    const double up = y.at(row);
    return {across.bin * (y.edges + 1) + y.binOf(up), across.isNan || std::isnan(up)};
  }
};

}  // namespace convoy::histogram
