/// The copy for tables that are scattered, or whose size only the device knows: a kernel that
/// reaches into pinned memory, so that a batch is still one operation and only used rows travel.
#pragma once

#include <convoy/detail/launch.hpp>

namespace convoy::detail {

struct Gather {
  TableRef from;
  std::byte* to;  ///< Gets the same layout.
  int* rows;      ///< Gets the row count, unless null.
  Widths widths;
};

template <class Word>
CONVOY_KERNEL void gatherColumns(const Block& block, const Gather& job, int rows, int columns,
                                 std::size_t& offset) {
  for (int column = 0; column < columns; ++column) {
    const auto* from = reinterpret_cast<const Word*>(job.from.data + offset);
    auto* to = reinterpret_cast<Word*>(job.to + offset);
    for (const int row : block.gridRange(rows)) to[row] = from[row];
    offset += sizeof(Word) * job.from.stride;
  }
}

CONVOY_KERNEL void gather(const Block& block, Gather job) {
  const int rows = rowCount(job.from.counter, job.from.capacity);
  if (job.rows != nullptr && block.index() == 0 && block.leader()) *job.rows = rows;
  std::size_t offset = 0;
  gatherColumns<std::uint64_t>(block, job, rows, job.widths.of8, offset);
  gatherColumns<std::uint32_t>(block, job, rows, job.widths.of4, offset);
  gatherColumns<std::uint16_t>(block, job, rows, job.widths.of2, offset);
  gatherColumns<std::uint8_t>(block, job, rows, job.widths.of1, offset);
}

using GatherArguments = Arguments<Argument<Gather, Gather>>;

/// Hidden, so that the CUDA plugin gets its own, with device code.
[[gnu::visibility("hidden")]] inline const KernelInfo& gatherKernel() {
  return kernelInfo<gather, GatherArguments>();
}

}  // namespace convoy::detail
