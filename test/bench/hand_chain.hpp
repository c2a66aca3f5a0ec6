#pragma once

#include "bench/measure.hpp"

namespace convoy::bench {

struct HandChain {
  int words;
  int batch;             ///< Events a launch: 1 for `per_event`.
  int depth;             ///< Batches that a thread has in flight.
  bool asGraph = false;  ///< The calls for a batch are captured once, and then replayed.
};

/// The chain workload in plain CUDA. Buffers are kept from call to call, and allocating is not
/// timed.
Trial byHand(const HandChain& shape);

}  // namespace convoy::bench
