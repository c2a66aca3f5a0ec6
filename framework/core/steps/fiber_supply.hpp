#pragma once

#include <memory>
#include <vector>

#include "base/fiber.hpp"

namespace convoy::detail {

/// One step's share of the fibers of the process. Making a stack is slow, so they are kept for
/// good. Each takes two of the 65,530 mappings that Linux allows a process, so their number is
/// limited.
class FiberSupply {
 public:
  FiberSupply() = default;
  FiberSupply(const FiberSupply&) = delete;
  FiberSupply& operator=(const FiberSupply&) = delete;
  ~FiberSupply() { release(); }

  /// Returns null if the process has too many fibers in use. A step always gets its first few, so
  /// that it never depends on another step's progress.
  std::unique_ptr<Fiber> take();
  /// A fiber whose function has not returned is destroyed.
  void give(std::unique_ptr<Fiber> fiber);
  /// Hands the fibers that the step is not using to the other steps.
  void release();

 private:
  std::vector<std::unique_ptr<Fiber>> spare_;
  int taken_ = 0;
};

}  // namespace convoy::detail
