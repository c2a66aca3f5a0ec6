/// Which instructions stand in the way of a sweeper, whose blocks each run several of a kernel's.
#pragma once

#include <algorithm>

#include "cuda/compiler/ptx.hpp"

namespace convoy::cuda {

inline bool leavesKernel(std::string_view opcode) {
  return opcode == "ret" || opcode == "ret.uni" || opcode == "exit";
}

/// Whether `__syncthreads()` begins at `at`.
inline bool isPlainBarrier(ptx::Tokens body, std::size_t at) {
  const std::string_view opcode = body[at].text;
  return (opcode == "bar.sync" || opcode == "barrier.sync" || opcode == "barrier.sync.aligned") &&
         at + 2 < body.size() && body[at + 1] == "0" && body[at + 2] == ";";
}

/// Whether the word may be one through which a thread could disturb its block's earlier work.
inline bool makesThreadsMeet(std::string_view word) {
  return word.starts_with("bar") || word.find(".shared") != std::string_view::npos;
}

/// Whether the instruction at `at` needs a real block for each block of the grid. That is so if it
/// takes notice of threads that have left, as a warp's collectives do, or if it may be waiting for
/// another block.
inline bool bindsBlock(const ptx::Function& function, std::size_t at) {
  const ptx::Tokens body = function.body;
  if (function.isKernel && (leavesKernel(body[at].text) || isPlainBarrier(body, at))) return false;
  const std::string_view opcode = body[at].text, name = opcode.substr(0, opcode.find('.'));
  const auto has = [&](std::string_view part) {
    return opcode.find(part) != std::string_view::npos;
  };
  if (name == "ld" || name == "atom") {
    const ptx::Tokens operands = ptx::operandsAt(body, at);
    const bool onlyReads = name == "ld" || (!operands.empty() && operands.back() == "0");
    return !has(".shared") && !has(".param") &&
           (has(".cas") || has(".exch") || has(".acquire") || has(".acq_rel") ||
            (onlyReads && (name == "atom" || has(".volatile") || has(".relaxed") || has(".cv"))));
  }
  constexpr std::array binding{
      "activemask", "alloca",         "bar",      "barrier",    "cp",       "elect",    "exit",
      "fence",      "griddepcontrol", "ldmatrix", "match",      "mbarrier", "membar",   "mma",
      "movmatrix",  "nanosleep",      "redux",    "setmaxnreg", "shfl",     "stmatrix", "tcgen05",
      "vote",       "wgmma",          "wmma"};
  return std::ranges::count(binding, name) > 0;
}

}  // namespace convoy::cuda
