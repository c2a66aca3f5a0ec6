#pragma once

#include "bench/workloads.hpp"

namespace convoy::bench {

struct Case {
  std::string name;
  bool needsCard;
  std::function<Figures(Workloads&)> run;
  /// What the figures are, if not events a second of Convoy and then of its baselines.
  std::string unit{};
};

/// Throughput against baselines.
std::vector<Case> comparisons();
/// Latency, idle cost, scaling, memory and batch sizes.
std::vector<Case> records();

}  // namespace convoy::bench
