#pragma once

#include <cstdint>

namespace convoy::bench {

struct HandChain {
  int words;
  int batch;  ///< Events a launch: 1 for `per_event`.
  int depth;  ///< Batches that a thread has in flight.
};

/// The chain workload in plain CUDA. Returns its seconds, without those of allocating.
double runByHand(const HandChain& shape, std::int64_t events, int threads);

}  // namespace convoy::bench
