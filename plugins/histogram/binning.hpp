/// Finds the bin of a row, on the host or on the device.
#pragma once

#include <cmath>

#include <convoy/kernel.hpp>
#include <convoy/schema.hpp>

namespace convoy::histogram {

/// Bin 0 is the underflow and bin `edges` the overflow, which also takes what is not a number.
CONVOY_KERNEL int binOf(double value, const double* edge, int edges) {
  if (!(value < edge[edges - 1])) return edges;
  if (value < edge[0]) return 0;
  // For equal bins, arithmetic nearly always finds the right one. The edges themselves decide.
  const int guess =
      1 + static_cast<int>((value - edge[0]) / (edge[edges - 1] - edge[0]) * (edges - 1));
  if (guess < edges && edge[guess - 1] <= value && value < edge[guess]) return guess;
  int below = 0;
  for (int above = edges - 1; above - below > 1;) {
    const int middle = (below + above) / 2;
    (edge[middle] <= value ? below : above) = middle;
  }
  return below + 1;
}

/// A column of a batch, and the edges that its values are compared with.
struct BinnedColumn {
  const void* values = nullptr;
  ColumnType type = ColumnType::Double;
  const double* edge = nullptr;
  int edges = 0;

  CONVOY_KERNEL double at(std::int64_t row) const {
    return visit(
        type, [&]<class T>(T) { return static_cast<double>(static_cast<const T*>(values)[row]); });
  }
};

struct Binning {
  struct Found {
    int bin;
    bool isNan;
  };

  BinnedColumn x, y;  ///< The second has no edges in one dimension.

  CONVOY_KERNEL int bins() const { return (x.edges + 1) * (y.edges + 1); }
  CONVOY_KERNEL Found find(std::int64_t row) const {
    const double across = x.at(row);
    const int bin = binOf(across, x.edge, x.edges);
    if (y.edges == 0) return {bin, std::isnan(across)};
    const double up = y.at(row);
    return {bin * (y.edges + 1) + binOf(up, y.edge, y.edges), std::isnan(across) || std::isnan(up)};
  }
};

}  // namespace convoy::histogram
