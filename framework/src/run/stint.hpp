#pragma once

#include "core/clock.hpp"
#include "run/batch.hpp"
#include "run/profile_range.hpp"

namespace convoy::detail {

/// Books what the calling worker does while this lives to a node: in its tally, on the timeline and
/// for a profiler.
class Stint {
 public:
  static constexpr int nobody = -1;

  Stint(Batch& batch, int node)
      : batch_(batch),
        node_(batch.commons.accounts ? node : nobody),
        range_(batch.card->device(), node_ != nobody ? batch.commons.rangeOf(node) : nullptr) {
    if (node_ == nobody) return;
    if (*batch.commons.options.trace) start_ = now();
    work_ = workClock();
  }
  Stint(const Stint&) = delete;
  Stint& operator=(const Stint&) = delete;
  ~Stint() {
    if (node_ == nobody) return;
    batch_.tallies[node_].hostSeconds += workClock() - work_;
    if (!*batch_.commons.options.trace) return;
    batch_.spans[node_].push_back(
        {node_, -1, Workers::index(), start_, now(), batch_.position, batch_.size});
  }

 private:
  Batch& batch_;
  int node_;
  ProfileRange range_;
  double start_ = 0, work_ = 0;
};

}  // namespace convoy::detail
