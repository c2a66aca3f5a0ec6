#pragma once

#include "cuda/compiler/call_graph.hpp"

namespace convoy::cuda {

/// Writes the twins of a file's kernels, as PTX to be appended to that file. Being in the same
/// file, a twin shares its kernel's `__device__` and `__constant__` variables.
class TwinWriter {
 public:
  /// By kernel, the largest block that its twin has to leave registers for.
  using BlockSizes = std::map<std::string, int, std::less<>>;

  /// The text has to outlive the writer. See `CallGraph` for `relocatable`.
  TwinWriter(std::string_view text, bool relocatable);

  /// Whether any kernel wants a twin. Those of `forEach` and `launch` do not, and none does in a
  /// file that has its twins already.
  bool hasWork() const { return !kernels_.empty(); }

  /// For each kernel, its twin or the empty kernel that names its obstacle.
  std::string twins(const BlockSizes& blockSizes = {}) const;
  /// The sweepers of the kernels that can have one. They have to follow the twins.
  std::string sweepers() const;
  /// Gives all kernels that obstacle.
  std::string giveUp(Obstacle obstacle) const;

 private:
  std::optional<Obstacle> obstacleOf(const ptx::Function& kernel) const;
  std::string twinOf(const ptx::Function& kernel, const BlockSizes& blockSizes) const;
  std::string sweeperOf(const ptx::Function& kernel) const;
  std::string bodyOf(const ptx::Function& function, bool sweeps = false) const;

  ptx::Module module_;
  CallGraph graph_;
  std::vector<const ptx::Function*> kernels_;
};

}  // namespace convoy::cuda
