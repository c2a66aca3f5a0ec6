/// The memory in which one event is clustered.
#pragma once

#include <array>

#include "momentum.hpp"
#include "tournament.hpp"

namespace convoy::jets {

inline constexpr int none = -1;

/// What a search reads of a pseudojet. Its index is its *place*, and places are in the order of
/// tiles.
struct alignas(16) Point {
  double rapidity;  ///< Infinite once it is gone, so that it is nobody's neighbour.
  double phi;
  double scale;      ///< pt^-2, pt^2 or 1.
  int constituents;  ///< 0 once it is gone. Only grows before that, so it serves as a version.
  int tile;          ///< That the place belongs to.
};

struct alignas(16) Body {
  Momentum momentum;
  int partnerConstituents;
  int stray;  ///< Its index among the strays, or `none`.
  int heir;   ///< The place that it was merged into, or `none`.
};

/// Each has room for an entry a particle, and `starts` for two more.
struct Workspace {
  Point* points;
  Body* bodies;
  int* starts;  ///< By tile, its first place.
  int* places;  ///< By particle.
  /// The strays that do not fit into shared memory. Finished jets are listed from the other end.
  int* lists;
  Tournament::Node* nodes;
};

/// A merged pseudojet takes the place of a parent. If it lies in the tile of neither, it is a
/// *stray*. These are the places of the strays, which every search looks at.
class Strays {
 public:
  static constexpr int inSharedMemory = 32;

  CONVOY_KERNEL Strays(int* first, int* all) : first_(first), all_(all) {}
  CONVOY_KERNEL int& operator[](int index) const {
    return index < inSharedMemory ? first_[index] : all_[index];
  }

  int size = 0;

 private:
  int *first_, *all_;
};

/// What every step reads. More would be taken from the cache, which serves a warp better.
struct SharedMemory {
  /// It is enough for a radius of 0.4. More tiles have their starts in the `Workspace`.
  static constexpr int mostTiles = 600;

  std::array<Tournament::Node, Tournament::topNodes> top;
  std::array<int, Strays::inSharedMemory> strays;
  std::array<int, mostTiles + 1> starts;
};

}  // namespace convoy::jets
