/// The memory in which one event is clustered.
#pragma once

#include <array>

#include "momentum.hpp"
#include "tiling.hpp"
#include "tournament.hpp"

namespace convoy::jets {

inline constexpr int none = -1;

/// What a search reads of a pseudojet. Its index is its *place*, and places are in the order of
/// tiles. A merged pseudojet takes the place of a parent. If it lies in the tile of neither, it is
/// a *stray*, which every search looks at.
struct alignas(16) Point {
  double rapidity;  ///< Infinite once it is gone, so that it is nobody's neighbour.
  double phi;
  double scale;  ///< pt^-2, pt^2 or 1.
  int constituents;
  /// `none` for a stray. Once it is gone, the place that it was merged into, or `none` for a jet.
  int tileOrHeir;
};

/// Each has room for an entry a particle, and `starts` for three more.
struct Workspace {
  static constexpr int lineBytes = 128;
  /// The first three arrays need this many spare entries for `alignToCache`.
  static constexpr int spare = lineBytes / 16;

  /// What is read together then lies in as few lines of the cache as it can.
  CONVOY_KERNEL void alignToCache() {
    const auto align = []<class T>(T*& array) {
      const std::uintptr_t gap = -reinterpret_cast<std::uintptr_t>(array) % lineBytes;
      array = reinterpret_cast<T*>(reinterpret_cast<std::byte*>(array) + gap);
    };
    align(points);
    align(momenta);
    align(nodes);
  }

  Point* points;
  Momentum* momenta;
  Tournament::Node* nodes;
  int* starts;  ///< By tile, its first place. An empty tile comes before and after the real ones.
  int* places;  ///< By particle.
  int* lists;   ///< The places of the strays, and from the other end those of the finished jets.
};

enum class Algorithm : std::uint8_t { AntiKt, Kt, Cambridge };

struct Definition {
  double radius2, minPt2;
  Algorithm algorithm;
};

/// What every step reads, and what would otherwise take up registers. More would be taken from the
/// cache, which serves a warp better.
struct SharedMemory {
  /// It is enough for a radius of 0.4. More tiles have their starts in the `Workspace`.
  static constexpr int mostTiles = 600;

  std::array<Tournament::Node, Tournament::topNodes> top;
  Tiling tiling;
  Definition definition;
  std::array<int, mostTiles + 3> starts;
};

}  // namespace convoy::jets
