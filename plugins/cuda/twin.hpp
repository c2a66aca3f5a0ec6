/// What the build and a running job agree on about a kernel's *twin*. The twin is a copy of a
/// `__global__` function that serves many launches in one grid. Each of its blocks looks up its own
/// launch in an argument table, and takes its arguments, `blockIdx` and `gridDim` from that entry.
/// A block does nothing if its entry's extent has been set to 0.
#pragma once

#include <algorithm>
#include <array>
#include <string_view>

#include <convoy/detail/launch.hpp>

namespace convoy::cuda {

/// The twin has its kernel's name, then this, and then the number of the kernel's parameters, which
/// CUDA does not tell. Its own parameters are the entries, and the number of them that a block has
/// to search for its own. If all entries have as many blocks, that number is 0 and the grid has a
/// row for each entry, since even a division slows a short kernel down.
///
/// The digit is the version of this contract, and has to rise with any change to it or to the
/// entries. A library that was not rebuilt then runs unmerged, and not with the wrong arguments.
inline constexpr std::string_view twinSuffix = "$merged3_";

/// A GPU starts only about one block in each cycle, however little the block does. So a kernel may
/// also have a *sweeper*: a twin whose blocks each do the work of several, one after the other. Its
/// name is made as the twin's is. Its grid has a row for each entry, and any number of columns.
inline constexpr std::string_view sweeperSuffix = "$swept3_";

/// The start of an entry. The kernel's arguments follow it.
struct PlainEntry {
  detail::EntryHeader header;
  std::array<unsigned, 3> grid;
  unsigned sharedBytes;
};

/// Places the arguments of an entry. It goes by their sizes, which are all that CUDA tells of them.
class EntryLayout {
 public:
  static constexpr std::size_t alignment = 16;

  /// Returns the offset of the next argument.
  std::size_t add(std::size_t bytes) {
    const std::size_t offset = roundUp(end_, std::clamp(bytes & -bytes, std::size_t{1}, alignment));
    end_ = offset + bytes;
    return offset;
  }
  std::size_t entryBytes() const { return roundUp(end_, alignment); }

 private:
  static std::size_t roundUp(std::size_t n, std::size_t unit) {
    return (n + unit - 1) / unit * unit;
  }
  std::size_t end_ = sizeof(PlainEntry);
};

/// Why a kernel has no twin. In the twin's place the build then leaves an empty kernel, whose name
/// ends in `obstacleSuffix`, the obstacle's digit, and the number of parameters. Of several
/// obstacles, the last in this list counts.
enum class Obstacle : std::uint8_t {
  Clusters,
  OtherFile,
  FunctionPointer,
  Parameter,
  Register,
  DebugBuild,
  NotAssembled,
  WritesVariable,  ///< Events that launch such a kernel take turns.
};
inline constexpr std::string_view obstacleSuffix = "$unmerged";
inline constexpr std::array obstacleTexts{
    "it uses clusters",
    "it calls a device function of another file",
    "it calls through a pointer, perhaps to a function that reads blockIdx or gridDim",
    "it takes a texture reference, or the address of an argument aligned to over 16 bytes",
    "it reads a special register that a merged grid would change",
    "it was compiled with -G",
    "ptxas refused the merged form of a kernel in its file",
    "it writes to a __device__ variable, which all events share"};
static_assert(obstacleTexts.size() <= 10);

}  // namespace convoy::cuda
