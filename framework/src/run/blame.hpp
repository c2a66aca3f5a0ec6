/// The messages with which a running job fails.
#pragma once

#include "run/batch.hpp"

namespace convoy::detail {

/// Positions in the input, both included.
struct Stretch {
  std::int64_t first, last;
};

/// "module 'jets' (ClusterJets) failed on event 7: ..."
std::string describeFailure(const Batch& batch, const Failure& failure);

/// For a fault that cannot be traced to its launch: what was in flight, and how to find out.
std::string describeDeviceFault(const Plan& plan, const std::string& cause, Stretch inFlight,
                                const std::string& command);

/// For a step that has waited too long, for the device or for outside work.
std::string describeLongWait(const Plan& plan, int node, Stretch events, double timeout,
                             const std::string& command);

}  // namespace convoy::detail
