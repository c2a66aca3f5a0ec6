#include <bit>

#include <convoy/algorithms.hpp>
#include <convoy/producer.hpp>

#include "forest.hpp"

namespace convoy::pixels {

/// A cluster's sums. They are integers, whose totals do not depend on the order of the threads, in
/// units that give the cluster's largest value 24 bits.
struct Sums {
  int firstCell, cells;
  int exponent;  ///< Of the largest |value|, plus `bias`.
  std::int64_t charge, weight, moment0, moment1;

  static constexpr int bias = 200, bits = 24;
  CONVOY_KERNEL int unit() const { return exponent - bias - bits; }
};

CONVOY_KERNEL void enterCell(int i, Cells::ConstView cells, Positions positions, int* parents,
                             Check finite) {
  finite(std::isfinite(cells.value[i]));
  parents[i] = i;
  positions.enter(cells, i);
}

/// Half of the eight neighbours are enough, since the others look this way.
CONVOY_KERNEL void joinNeighbours(int i, Cells::ConstView cells, Positions positions,
                                  int* parents) {
  for (int offset = 0; offset < 5; ++offset) {  // The first is the cell's own position.
    const int other =
        positions.find(cells, i, offset < 2 ? 0 : 1, offset < 2 ? offset : offset - 3);
    if (other >= 0) Forest(parents).unite(i, other);
  }
}

CONVOY_KERNEL int countRoot(int i, const int* parents) { return parents[i] == i ? 1 : 0; }

CONVOY_KERNEL void copyTotal(int /*i*/, int size, const int* sums, int* total) {
  *total = sums[size];
}

CONVOY_KERNEL int clusterOf(int i, int* parents, const int* rows) {
  return rows[Forest(parents).root(i)];
}

CONVOY_KERNEL void measureCell(int i, Cells::ConstView cells, Positions positions, int* parents,
                               const int* rows, Sums* clusters) {
  const int root = Forest(parents).root(i);
  Sums& sums = clusters[rows[root]];
  if (root == i) sums.firstCell = i;
  if (positions.find(cells, i, 0, 0) == i) atomicAdd(sums.cells, 1);
  int exponent = 0;
  if (std::frexp(cells.value[i], &exponent) != 0) atomicMax(sums.exponent, exponent + Sums::bias);
}

CONVOY_KERNEL void addCell(int i, Cells::ConstView cells, int* parents, const int* rows,
                           Sums* clusters) {
  const int root = Forest(parents).root(i);
  Sums& sums = clusters[rows[root]];
  const auto charge = static_cast<std::int64_t>(
      std::rint(std::ldexp(static_cast<double>(cells.value[i]), -sums.unit())));
  const std::int64_t weight = charge < 0 ? -charge : charge;
  atomicAdd(sums.charge, charge);
  atomicAdd(sums.weight, weight);
  atomicAdd(sums.moment0, weight * (cells.channel0[i] - cells.channel0[root]));
  atomicAdd(sums.moment1, weight * (cells.channel1[i] - cells.channel1[root]));
}

CONVOY_KERNEL void writeCluster(int row, Cells::ConstView cells, const Sums* clusters,
                                Clusters::View out) {
  const Sums& sums = clusters[row];
  const Cells::Row first = cells.load(sums.firstCell);
  const double weight = sums.weight > 0 ? static_cast<double>(sums.weight) : 1;
  out.store(row, {first.geometry_id, sums.cells,
                  std::ldexp(static_cast<double>(sums.charge), sums.unit()),
                  first.channel0 + static_cast<double>(sums.moment0) / weight,
                  first.channel1 + static_cast<double>(sums.moment1) / weight});
}

struct ClusterCells : Producer {
  DeviceInput<Cells> cells{this, "cells",
                           "The cells, in any order; those at one position are summed"};
  DeviceOutput<Clusters> clusters{this, "clusters",
                                  "Cells of one detector module that touch at a side or a corner"};
  DeviceOutput<Association> cellsOfClusters{this, "cells",
                                            "For each cluster, the rows of its cells"};

  Task produce(Event& /*event*/, ScopedContext& gpu) const {
    const auto in = gpu.read(cells);
    const unsigned entries = std::bit_ceil(2U * in.capacity() + 1);
    const auto positions = gpu.bundle<Positions>(gpu.zeros<int>(entries), entries - 1);
    const auto parents = gpu.scratch<int>(in.capacity());
    const auto count = gpu.scratch<int>(1);
    gpu.forEach<enterCell>(in.size(), in, positions, parents,
                           gpu.check("a cell's value is not finite"));
    gpu.forEach<joinNeighbours>(in.size(), in, positions, parents);
    const auto rows = prefixSum<countRoot>(gpu, in.size(), parents);  // Of each root's cluster.
    gpu.forEach<copyTotal>(1, in.size(), rows, count);
    associate<clusterOf>(gpu, cellsOfClusters, in.size(), parents, rows);

    const int found = (co_await gpu.fetch(count))[0];
    const auto sums = gpu.zeros<Sums>(found);
    gpu.forEach<measureCell>(in.size(), in, positions, parents, rows, sums);
    gpu.forEach<addCell>(in.size(), in, parents, rows, sums);
    gpu.forEach<writeCluster>(found, in, sums, gpu.create(clusters, found));
  }
};
CONVOY_MODULE(ClusterCells,
              "Joins neighbouring pixel cells into clusters, with charge and centroid");

}  // namespace convoy::pixels
