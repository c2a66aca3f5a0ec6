/// What turns clusters into a small trigger: a derived condition, a record of the event, a filter
/// on that record, and the module in which the paths behind such filters meet again.
#include <algorithm>

#include <convoy/association.hpp>
#include <convoy/pixels.hpp>
#include <convoy/producer.hpp>

namespace convoy::pixels {

struct ThresholdFromGains : Conditions {
  Input<CellGains> gains{this, "gains", "Conditions"};
  Output<PixelThreshold> threshold{this, "threshold",
                                   "A multiple of the largest calibrated pedestal"};
  Parameter<double> factor{this, "factor", required, "That multiple", {.atLeast = 0}};

  void load(Event& event) const {
    const CellGains::ConstView in = event.read(gains);
    float largest = 0;
    for (int i = 0; i < in.size(); ++i) largest = std::max(largest, in.gain[i] * in.pedestal[i]);
    event.put(threshold, {*factor * largest});
  }
};
CONVOY_MODULE(ThresholdFromGains, "Derives the charge of a loud pixel cluster from the gains");

struct ClusteredCells {
  Cells::ConstView cells;
  Association::ConstView cellsOfClusters;

  CONVOY_KERNEL int lengthOf(int cluster) const {
    int length = 0;
    for (const std::uint16_t* channels : {cells.channel0, cells.channel1}) {
      int first = UINT16_MAX, last = 0;
      for (const int cell : itemsOf(cellsOfClusters, cluster)) {
        first = std::min<int>(first, channels[cell]);
        last = std::max<int>(last, channels[cell]);
      }
      length = std::max(length, last - first + 1);
    }
    return length;
  }
};

CONVOY_KERNEL void measureActivity(const Block& block, Clusters::ConstView clusters,
                                   ClusteredCells members, const PixelThreshold* threshold,
                                   PixelActivity* activity) {
  int loud = 0, longest = 0;
  for (const int cluster : block.range(clusters.size())) {
    loud += clusters.charge[cluster] > threshold->charge ? 1 : 0;
    longest = std::max(longest, members.lengthOf(cluster));
  }
  const PixelActivity all{block.sum(loud), block.max(longest)};
  if (block.leader()) *activity = all;
}

struct MeasurePixelActivity : Producer {
  DeviceInput<Clusters> clusters{this, "clusters", "The clusters"};
  DeviceInput<Cells> cells{this, "cells", "The cells that they are made of"};
  DeviceInput<Association> cellsOfClusters{this, "members",
                                           "For each cluster, the rows of its cells"};
  DeviceInput<PixelThreshold> threshold{this, "threshold", "Conditions"};
  DeviceOutput<PixelActivity> activity{this, "activity", "The loud clusters, and the longest"};

  void produce(Event& /*event*/, ScopedContext& gpu) const {
    gpu.launch<measureActivity>(
        {}, gpu.read(clusters),
        gpu.bundle<ClusteredCells>(gpu.read(cells), gpu.read(cellsOfClusters)), gpu.read(threshold),
        gpu.create(activity));
  }
};
CONVOY_MODULE(MeasurePixelActivity, "Sums up an event's pixel clusters in one record");

CONVOY_KERNEL void rejectBelow(int /*i*/, const PixelActivity* activity, PixelActivity least,
                               Decision decision) {
  if (activity->loudClusters < least.loudClusters ||
      activity->longestCluster < least.longestCluster)
    decision.reject();
}

struct PixelTrigger : Filter {
  DeviceInput<PixelActivity> activity{this, "activity", "The event's record"};
  Parameter<int> minLoud{this, "min_loud", 0, "The fewest loud clusters", {.atLeast = 0}};
  Parameter<int> minLength{
      this, "min_length", 0, "The least length of the longest cluster", {.atLeast = 0}};

  void accept(const Event& /*event*/, ScopedContext& gpu, Decision decision) const {
    gpu.forEach<rejectBelow>(1, gpu.read(activity), PixelActivity{*minLoud, *minLength}, decision);
  }
};
CONVOY_MODULE(PixelTrigger, "Passes events by their pixel activity");

CONVOY_KERNEL void copyBehind(int i, Clusters::ConstView in, Clusters::View out) {
  out.store(out.size() + i, in.load(i));
}

CONVOY_KERNEL void growBy(int /*i*/, int rows, Clusters::AppendView out) {
  out.resize(out.size() + rows);
}

struct JoinClusters : Producer {
  DeviceInputs<Clusters> parts{
      this, "clusters", "Tables, of which an event may lack any", {.optional = true}};
  DeviceOutput<Clusters> joined{this, "clusters", "The rows of one after those of the other"};

  void produce(Event& /*event*/, ScopedContext& gpu) const {
    std::int64_t capacity = 0;
    for (int part = 0; part < parts.size(); ++part) capacity += gpu.read(parts, part).capacity();
    const auto out = gpu.reserve(joined, capacity);
    for (int part = 0; part < parts.size(); ++part) {
      const auto in = gpu.read(parts, part);
      gpu.forEach<copyBehind>(in.size(), in, out);
      gpu.forEach<growBy>(1, in.size(), out);
    }
  }
};
CONVOY_MODULE(JoinClusters, "Joins the pixel clusters of several trigger paths");

}  // namespace convoy::pixels
