#pragma once

#include "bench/workloads.hpp"

namespace convoy::bench {

struct Case {
  std::string name;
  bool needsGpu;
  std::function<Figures(Workloads&)> run;
  /// What the figures are, if not events a second of Convoy and then of its baselines.
  std::string unit{};
};

/// Throughput from memory, against baselines.
std::vector<Case> comparisons();
/// The same for jobs that read or write files.
std::vector<Case> fileCases();
/// Latency, idle cost, scaling, memory and batch sizes.
std::vector<Case> records();

}  // namespace convoy::bench
