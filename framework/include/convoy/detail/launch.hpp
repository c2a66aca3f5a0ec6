/// A merged launch: one grid for many events, in which each block finds its event's entry in a
/// table of arguments.
#pragma once

#include <convoy/block.hpp>
#include <convoy/detail/arguments.hpp>

namespace convoy::detail {

/// A `forEach` block takes several elements a thread, to spread the cost of finding its entry.
inline constexpr int forEachThreads = 256;
inline constexpr int forEachElements = 1024;

/// The start of every entry.
struct EntryHeader {
  int firstBlock;
  int extent;  ///< Elements of a `forEach`, or blocks of a `launch`.
  const Counter* counter;
};

template <class Stored>
struct Entry {
  EntryHeader header;
  Stored arguments;
};

struct ArgumentTable {
  const void* entries;
  int count;
  int blocksEach;  ///< Zero if the entries differ, and have to be searched.
};

struct KernelInfo {
  const char* signature;  ///< The compiler's, with the kernel's name in it.
  std::size_t entryBytes;
  void (*runOnHost)(const ArgumentTable& table, int firstBlock, int lastBlock, std::byte* shared);
  const void* deviceFunction;  ///< Null unless nvcc compiled it.
};

template <class Stored>
CONVOY_KERNEL const Entry<Stored>* entryOf(const ArgumentTable& table, int block) {
  const auto* entries = static_cast<const Entry<Stored>*>(table.entries);
  if (table.blocksEach != 0) return entries + block / table.blocksEach;
  int low = 0;
  for (int high = table.count; high - low > 1;) {
    const int middle = (low + high) / 2;
    (entries[middle].header.firstBlock <= block ? low : high) = middle;
  }
  return entries + low;
}

template <auto Kernel, class Stored>
CONVOY_KERNEL void runBlock(const Entry<Stored>& entry, int gridBlock, std::byte* shared) {
  // NOLINTNEXTLINE(misc-const-correctness): a kernel may take it by plain reference
  Block block(gridBlock - entry.header.firstBlock, entry.header.extent, shared);
  // A copy, or every store of the kernel would force its arguments to be read again.
  const Stored arguments = entry.arguments;
  if constexpr (std::is_same_v<typename Signature<decltype(Kernel)>::First, Block>) {
    arguments.template call<Kernel>(block);
  } else {
    const int first = block.index() * forEachElements;
    const int left = rowCount(entry.header.counter, entry.header.extent) - first;
    for (const int i : block.range(left < forEachElements ? left : forEachElements)) {
      arguments.template call<Kernel>(first + i);
    }
  }
}

template <auto Kernel, class Stored>
void runOnHost(const ArgumentTable& table, int firstBlock, int lastBlock, std::byte* shared) {
  const Entry<Stored>* entry = entryOf<Stored>(table, firstBlock);
  const Entry<Stored>* last = static_cast<const Entry<Stored>*>(table.entries) + table.count - 1;
  for (int block = firstBlock; block < lastBlock; ++block) {
    if (entry != last && entry[1].header.firstBlock == block) ++entry;
    runBlock<Kernel>(*entry, block, shared);
  }
}

#ifdef __CUDACC__
template <auto Kernel, class Stored>
__global__ void runOnDevice(ArgumentTable table) {
  extern __shared__ uint4 convoyShared[];  // NOLINT(*-c-arrays, *-global-variables)
  const auto block = static_cast<int>(blockIdx.x);
  runBlock<Kernel>(*entryOf<Stored>(table, block), block,
                   reinterpret_cast<std::byte*>(convoyShared));
}
#endif

template <auto Kernel>
const char* signatureOf() {
  return __PRETTY_FUNCTION__;
}

/// Hidden, so that a library built by nvcc never gets the copy of one that was not.
template <auto Kernel, class Stored>
[[gnu::visibility("hidden")]] const KernelInfo& kernelInfo() {
  static_assert(alignof(Entry<Stored>) <= 16, "a kernel argument may be aligned to 16 at most");
  static const KernelInfo info{signatureOf<Kernel>(), sizeof(Entry<Stored>),
                               &runOnHost<Kernel, Stored>,
#ifdef __CUDACC__
                               reinterpret_cast<const void*>(&runOnDevice<Kernel, Stored>)
#else
                               nullptr
#endif
  };
  return info;
}

}  // namespace convoy::detail
