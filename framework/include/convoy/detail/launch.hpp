/// A merged launch: one grid for many events. Its threads are divided into *teams*, and each team
/// works for one event, whose arguments it finds in a table. For `launch` a team is a block. For
/// `forEach` it may be as small as one thread, so that events of a few rows share a block.
#pragma once

#include <convoy/block.hpp>
#include <convoy/detail/arguments.hpp>

namespace convoy::detail {

inline constexpr int forEachThreads = 256;
/// A thread of a `forEach` takes several elements, to spread the cost of finding its entry.
inline constexpr int elementsPerThread = 4;

/// The start of every entry.
struct EntryHeader {
  const Counter* counter;  ///< If set, it may lower the extent.
  int extent;              ///< Elements of a `forEach`, or blocks of a `launch`.
  int event;
  int firstTeam;  ///< Only set if the entries differ in their number of teams.
};

template <class Stored>
struct Entry {
  EntryHeader header;
  Stored arguments;
};

struct ArgumentTable {
  const void* entries = nullptr;
  MaskWord* mask = nullptr;  ///< By event. Null if no event can have been masked.
  int count = 0;
  int teams = 0;
  int teamsEach = 0;  ///< Zero if the entries differ, and have to be searched.
  int teamShift = 0;  ///< A team of a `forEach` has 2 to this power of threads.
};

struct KernelInfo {
  enum class Form : std::uint8_t {
    ForEach,
    Launch,
    // Both are a module's own `__global__` functions, which the device knows how to launch.
    Plain,
    PlainUnmerged,  ///< Each entry is a launch of its own.
  };

  const char*
      signature;  ///< The compiler's, with the kernel's name in it, or a plain kernel's name.
  std::size_t entryBytes;
  Form form;
  /// Without `threads`, a block has one.
  void (*runOnHost)(const ArgumentTable& table, int firstTeam, int lastTeam, std::byte* shared,
                    HostThreads* threads);
  const void* deviceFunction;  ///< Null unless nvcc compiled it.

  bool isPlain() const { return form >= Form::Plain; }
};

/// Called for `exit`. If the thread is running a kernel on the host, it abandons that kernel with
/// an error, since `exit` is all that nvcc puts into the host's copy of a `__device__` function.
void leaveKernelOnHost();

template <auto Kernel>
inline constexpr bool isForEach = std::is_same_v<typename Signature<decltype(Kernel)>::First, int>;

/// Finds the entry of a team, and turns `team` into its number among those of that entry.
template <class Stored>
CONVOY_KERNEL const Entry<Stored>& findEntry(const ArgumentTable& table, int& team) {
  const auto* entries = static_cast<const Entry<Stored>*>(table.entries);
  if (table.teamsEach != 0) {
    const int index = table.teamsEach == 1 ? team : team / table.teamsEach;
    team -= index * table.teamsEach;
    return entries[index];
  }
  int low = 0;
  for (int high = table.count; high - low > 1;) {
    const int middle = (low + high) / 2;
    (entries[middle].header.firstTeam <= team ? low : high) = middle;
  }
  team -= entries[low].header.firstTeam;
  return entries[low];
}

CONVOY_KERNEL bool isMasked(const ArgumentTable& table, const EntryHeader& entry) {
  return table.mask != nullptr && isMasked(table.mask[entry.event]);
}

/// Runs one thread of a team, which takes every `step`th element of a `forEach` from `thread` on.
template <auto Kernel, class Stored>
CONVOY_KERNEL void runTeam(const ArgumentTable& table, int team, int thread, int step,
                           std::byte* shared) {
  const Entry<Stored>& entry = findEntry<Stored>(table, team);
  // NOLINTNEXTLINE(misc-const-correctness): a GPU changes it
  bool masked = isMasked(table, entry.header);
#ifdef __CUDA_ARCH__
  // The mask may change meanwhile, and the threads of a cooperative kernel have to agree.
  if (!isForEach<Kernel> && table.mask != nullptr) masked = __syncthreads_or(masked) != 0;
#endif
  if (masked) return;
  // A copy, or every store of the kernel would force its arguments to be read again.
  const Stored arguments = entry.arguments;
  if constexpr (isForEach<Kernel>) {
    const int share = elementsPerThread << table.teamShift, first = team * share;
    const int left = rowCount(entry.header.counter, entry.header.extent) - first;
    for (const int i : StridedRange(thread, left < share ? left : share, step))
      arguments.template call<Kernel>(first + i);
  } else {
    // NOLINTNEXTLINE(misc-const-correctness): a kernel may take it by plain reference
    Block block(team, entry.header.extent, shared);
    arguments.template call<Kernel>(block);
  }
}

/// With all of the kernel inlined here, the compiler sees that a block has one thread.
template <auto Kernel, class Stored>
[[gnu::flatten]] void runTeamsAlone(const ArgumentTable table, int firstTeam, int lastTeam,
                                    std::byte* shared) {
  for (int team = firstTeam; team < lastTeam; ++team)
    runTeam<Kernel, Stored>(table, team, 0, 1, shared);
}

template <auto Kernel, class Stored>
void runBlockInThreads(const ArgumentTable& table, int team, std::byte* shared,
                       HostThreads& threads) {
  const Entry<Stored>& entry = findEntry<Stored>(table, team);
  if (isMasked(table, entry.header)) return;
  const auto body = [&](int thread) {
    // NOLINTNEXTLINE(misc-const-correctness): a kernel may take it by plain reference
    Block block(team, entry.header.extent, shared, &threads, thread);
    entry.arguments.template call<Kernel>(block);
  };
  threads.run([](const void* own, int thread) { (*static_cast<decltype(&body)>(own))(thread); },
              &body);
}

template <auto Kernel, class Stored>
void runOnHost(const ArgumentTable& table, int firstTeam, int lastTeam, std::byte* shared,
               [[maybe_unused]] HostThreads* threads) {
  if constexpr (!isForEach<Kernel>) {
    if (threads != nullptr) {
      for (int team = firstTeam; team < lastTeam; ++team)
        runBlockInThreads<Kernel, Stored>(table, team, shared, *threads);
      return;
    }
  }
  runTeamsAlone<Kernel, Stored>(table, firstTeam, lastTeam, shared);
}

#ifdef __CUDACC__
template <auto Kernel, class Stored>
__global__ void runOnDevice(ArgumentTable table) {
  extern __shared__ uint4 convoyShared[];  // NOLINT(*-c-arrays, *-global-variables)
  const auto block = static_cast<int>(blockIdx.x), thread = static_cast<int>(threadIdx.x);
  if constexpr (isForEach<Kernel>) {
    const int threads = 1 << table.teamShift;
    const int team = block * (forEachThreads >> table.teamShift) + (thread >> table.teamShift);
    if (team < table.teams)
      runTeam<Kernel, Stored>(table, team, thread & (threads - 1), threads, nullptr);
  } else {
    runTeam<Kernel, Stored>(table, block, 0, 1, reinterpret_cast<std::byte*>(convoyShared));
  }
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
  static const KernelInfo info{
      signatureOf<Kernel>(), sizeof(Entry<Stored>),
      isForEach<Kernel> ? KernelInfo::Form::ForEach : KernelInfo::Form::Launch,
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
