#pragma once

#include <convoy/table.hpp>

namespace convoy {

/// The columns of ACTS's cell files: a detector module, a position on it and a signal.
CONVOY_TABLE(Cells, (std::uint64_t, geometry_id), (std::uint16_t, channel0), (std::uint16_t, channel1), (float, value));

/// By rising `geometry_id`. A row with the id 0 holds for modules that have none of their own.
CONVOY_TABLE(CellGains, (std::uint64_t, geometry_id), (float, gain), (float, pedestal));

/// In the order of their first cells. The centroid is in channels, weighted by |value|.
CONVOY_TABLE(Clusters,
             (std::uint64_t, geometry_id),
             (std::int32_t, cells, .title = "Cells in the cluster"),
             (double, charge, .title = "Cluster charge"),
             (double, centroid0),
             (double, centroid1));

/// A condition: the charge above which a cluster is *loud*.
struct PixelThreshold {
  double charge;
};

/// What the triggers know of an event.
struct PixelActivity {
  int loudClusters;
  int longestCluster;  ///< In channels, along either side of its detector module.

  bool operator==(const PixelActivity&) const = default;
};

}  // namespace convoy
