#include <convoy/producer.hpp>

#include "clustering.hpp"

namespace convoy::jets {

struct alignas(16) Direction {
  double rapidity, phi;
};

/// Gives each particle its place: by tile, and within a tile in input order, so that ties between
/// distances fall the same way in every run.
CONVOY_KERNEL void sortByTile(const Block& block, const Workspace& memory, const Tiling& tiling,
                              const Direction* directions, int size) {
  int* const starts = memory.starts;
  const auto tileOf = [&](int i) {
    return tiling.tileOf(directions[i].rapidity, directions[i].phi);
  };
  for (const int tile : block.range(-1, tiling.tiles())) starts[tile] = 0;
  block.sync();
  for (const int i : block.range(size))
    memory.places[i] = block.threads() == 1 ? starts[tileOf(i)]++ : atomicAdd(starts[tileOf(i)], 1);
  block.sync();
  for (int first = 0, total = 0; first <= tiling.tiles() + 1; first += block.threads()) {
    const int tile = first + block.thread();
    const auto sums = block.scan(tile < tiling.tiles() ? starts[tile] : 0);
    if (tile <= tiling.tiles() + 1) starts[tile] = total + sums.before;
    total += sums.total;
  }
  block.sync();
  for (const int i : block.range(size)) memory.lists[memory.places[i] += starts[tileOf(i)]] = i;
  block.sync();
  if (block.threads() == 1) return;
  for (const int i : block.range(size)) {  // Threads have taken their places in no fixed order.
    const int tile = tileOf(i);
    int place = starts[tile];
    for (int other = starts[tile]; other < starts[tile + 1]; ++other)
      place += memory.lists[other] < i ? 1 : 0;
    memory.places[i] = place;
  }
}

/// A bitonic sort by falling pt, in the form whose every comparison points one way, which therefore
/// needs no padding to a power of two.
CONVOY_KERNEL void sortByPt(const Block& block, const Momentum* momenta, int* places, int size) {
  for (int half = 1; half < size; half *= 2) {
    for (int distance = half; distance > 0; distance /= 2) {
      for (const int i : block.range(size)) {
        const int j = i ^ (distance == half ? 2 * half - 1 : distance);
        if (j < i || j >= size) continue;
        const int first = places[i], second = places[j];
        if (momenta[first].pt2() >= momenta[second].pt2()) continue;
        places[i] = second;
        places[j] = first;
      }
      block.sync();
    }
  }
}

/// `rows` is room for the row of each place.
CONVOY_KERNEL void writeJets(const Block& block, const Workspace& memory, int* rows, int size,
                             int count, Jets::View jets, JetIndices::View indices) {
  int* const places = memory.lists + size - count;
  sortByPt(block, memory.momenta, places, count);
  for (const int place : block.range(size)) rows[place] = -1;
  block.sync();
  for (const int row : block.range(count)) {
    const Momentum sum = memory.momenta[places[row]];
    jets.store(row, {std::sqrt(sum.pt2()), sum.rapidity(), sum.phi(), sum.mass(),
                     memory.points[places[row]].constituents});
    rows[places[row]] = row;
  }
  block.sync();
  for (const int i : block.range(size)) {
    int place = memory.places[i];
    while (memory.points[place].tileOrHeir != none) place = memory.points[place].tileOrHeir;
    indices.jet[i] = rows[place];
  }
}

CONVOY_KERNEL void clusterJets(Block block, FourMomenta::ConstView particles, Jets::AppendView jets,
                               JetIndices::View indices, Direction* directions, Workspace memory,
                               Definition definition, Check sane) {
  assumeOneWarp(block);
  memory.alignToCache();
  assumeGlobal(directions, memory.points, memory.momenta, memory.places, memory.lists,
               memory.nodes);
  const int size = particles.size();
  double lowest = HUGE_VAL, highest = -HUGE_VAL;
  int insane = 0;
  for (const int i : block.range(size)) {
    const Momentum momentum = momentumOf(particles, i);
    insane += sane(momentum.sane()) ? 0 : 1;
    const double rapidity = momentum.rapidity();
    directions[i] = {rapidity, momentum.phi()};
    lowest = rapidity < lowest ? rapidity : lowest;
    highest = rapidity > highest ? rapidity : highest;
    indices.jet[i] = -1;
  }
  if (size == 0 || block.sum(insane) > 0) return;

  const Tiling tiling(block.min(lowest), block.max(highest), std::sqrt(definition.radius2), size);
  SharedMemory& shared = *block.shared<SharedMemory>();
  if (block.leader()) {
    shared.tiling = tiling;
    shared.definition = definition;
  }
  int* const rows = memory.starts;
  memory.starts = (tiling.tiles() <= SharedMemory::mostTiles ? shared.starts.data() : rows) + 1;
  sortByTile(block, memory, tiling, directions, size);
  Clustering clustering(block, memory, size);
  for (const int i : block.range(size)) {
    const Momentum momentum = momentumOf(particles, i);
    const auto [rapidity, phi] = directions[i];
    memory.points[memory.places[i]] = clustering.pointOf(momentum, rapidity, phi, 1);
    memory.momenta[memory.places[i]] = momentum;
  }
  block.sync();
  const int count = clustering.run();
  if (block.leader()) jets.resize(count);
  writeJets(block, memory, rows, size, count, jets, indices);
}

struct ClusterJets : Producer {
  DeviceInput<FourMomenta> particles{this, "particles", "The particles to cluster"};
  DeviceOutput<Jets> jets{this, "jets", "The jets, by falling pt"};
  DeviceOutput<JetIndices> indices{this, "jet_indices",
                                   "For each particle, the row of its jet, or -1"};
  Choice<Algorithm> algorithm{
      this,
      "algorithm",
      {{"antikt", Algorithm::AntiKt}, {"kt", Algorithm::Kt}, {"cambridge", Algorithm::Cambridge}},
      "The distance measure"};
  Parameter<double> radius{this, "radius", 0.4, "The jet radius R", {.above = 0, .atMost = 1000}};
  Parameter<double> minPt{
      this, "min_pt", 0, "The least transverse momentum of a jet, in GeV", {.atLeast = 0}};

  void produce(Event& /*event*/, ScopedContext& gpu) const {
    const auto in = gpu.read(particles);
    const std::int64_t most = in.capacity();
    const auto memory = gpu.bundle<Workspace>(
        gpu.scratch<Point>(most + Workspace::spare), gpu.scratch<Momentum>(most + Workspace::spare),
        gpu.scratch<Tournament::Node>(Tournament::nodesFor(most) + Workspace::spare),
        gpu.scratch<int>(most + 3), gpu.scratch<int>(most), gpu.scratch<int>(most));
    gpu.launch<clusterJets>(
        {.threads = 32, .sharedBytes = sizeof(SharedMemory)}, in, gpu.reserve(jets, most),
        gpu.create(indices, in.size()), gpu.scratch<Direction>(most), memory,
        Definition{*radius * *radius, *minPt * *minPt, *algorithm},
        gpu.check("a particle's momentum is not finite, or is above 1e100 GeV"));
  }
};
CONVOY_MODULE(ClusterJets, "Finds inclusive anti-kt, kt or Cambridge/Aachen jets, in the E-scheme");

}  // namespace convoy::jets
