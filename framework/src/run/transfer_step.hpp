#pragma once

#include "run/step.hpp"

namespace convoy::detail {

/// Moves one product of a whole batch between host and device, in one operation.
class TransferStep final : public Step {
 public:
  TransferStep(Traversal& traversal, int node);

 private:
  bool advance(int round) override;
  bool copyAsOneRange(Lane& lane);
  void gatherTables(Lane& lane);
  void arrive();

  const int from_, to_;
  const Widths widths_;
  const bool down_;
  int* rows_ = nullptr;  ///< By event, where a gather leaves the row counts.
};

/// Points each event at the conditions of its run: on the host, or as their upload on the device.
class ConditionsStep final : public Step {
 public:
  using Step::Step;

 private:
  bool advance(int round) override;
};

}  // namespace convoy::detail
