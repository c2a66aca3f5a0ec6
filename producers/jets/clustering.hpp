/// Sequential recombination of one event by one warp, or by one thread on the CPU. The steps are
/// serial by nature, so a card is filled by the events of a batch, and a warp shares each search.
///
/// Every pseudojet has a *key*: its least distance to a partner or to the beam, when it last
/// looked. Nobody is told when a partner goes. The key then stays as a lower bound, and is renewed
/// if it ever becomes the least of all (the lazy scheme of Müllner, arXiv:1109.2378). For that to
/// be exact, each pair must be covered by the key of one of its two:
///
/// - A merged pseudojet covers all that were there when it looked, by their true distances.
/// - A particle covers the particles of larger scale, by its own scale and its nearest neighbour
///   (the lemma of Cacciari and Salam, hep-ph/0512210). True distances would do too, but then all
///   round a growing anti-kt jet would have it as their partner, and go stale at each of its steps.
#pragma once

#include <convoy/jets.hpp>

#include "tiling.hpp"
#include "tournament.hpp"

namespace convoy::jets {

enum class Algorithm : std::uint8_t { AntiKt, Kt, Cambridge };

struct Definition {
  Algorithm algorithm;
  double radius, minPt;
};

/// What a search reads of a pseudojet. Its index is its *place*, and places are in the order of
/// tiles.
struct alignas(16) Point {
  double rapidity;  ///< Infinite once it is gone, so that it is nobody's neighbour.
  double phi;
  double scale;      ///< pt^-2, pt^2 or 1.
  int constituents;  ///< 0 once it is gone. Only grows before that, so it serves as a version.
  int partner;       ///< A place, or `none` for the beam.
};

struct alignas(16) Body {
  Momentum momentum;
  int partnerConstituents;
  int tile;   ///< That the place belongs to.
  int stray;  ///< Its index among the strays, or `none`.
  int heir;   ///< The place that it was merged into, or `none`.
};

/// Each has room for an entry a particle, and `starts` for two more.
struct Workspace {
  Point* points;
  Body* bodies;
  int* starts;  ///< By tile, its first place.
  int* places;  ///< By particle.
  /// A merged pseudojet takes the place of a parent. If it lies in the tile of neither, it is
  /// listed here too, where every search looks. Finished jets are listed from the other end.
  int* lists;
  Tournament::Node* nodes;
};

class Clustering {
 public:
  static constexpr int none = -1;

  CONVOY_KERNEL Clustering(const Block& block, const Workspace& memory,
                           const Definition& definition, const Tiling& tiling, int size)
      : block_(block),
        memory_(memory),
        definition_(definition),
        tiling_(tiling),
        tournament_(block, memory.nodes, size),
        size_(size) {}

  CONVOY_KERNEL Point pointOf(const Momentum& momentum, double rapidity, double phi,
                              int constituents) const {
    // The floor keeps pseudojets without pt apart by their angles, and their distances finite.
    const double pt2 = momentum.pt2() > 1e-300 ? momentum.pt2() : 1e-300;
    const Algorithm algorithm = definition_.algorithm;
    return {rapidity, phi,
            algorithm == Algorithm::AntiKt ? 1 / pt2
            : algorithm == Algorithm::Kt   ? pt2
                                           : 1,
            constituents, none};
  }

  /// Clusters the points and bodies, and returns the number of jets above the cut.
  CONVOY_KERNEL int run() {
    for (const int place : block_.range(size_)) {
      const Block::Least nearest = search(place, memory_.points[place], 0, 1);
      tournament_.enter(place, nearest.value);
      memory_.points[place].partner = nearest.index;
      memory_.bodies[place].partnerConstituents = 1;
    }
    for (Tournament::Node least = tournament_.build(); least.key != HUGE_VAL;) {
      block_.sync();
      const Point point = memory_.points[least.index];
      const Body body = memory_.bodies[least.index];
      if (point.partner == none) {
        least = finish(least.index, point, body);
      } else if (memory_.points[point.partner].constituents != body.partnerConstituents) {
        least = renew(least.index, point);
      } else {
        least = merge(least.index, point, body);
      }
    }
    block_.sync();
    return jets_;
  }

 private:
  CONVOY_KERNEL static double squaredAngle(const Point& a, const Point& b) {
    const double across = a.rapidity - b.rapidity;
    const double turn = std::abs(a.phi - b.phi);
    const double around = turn < 2 * pi - turn ? turn : 2 * pi - turn;
    return across * across + around * around;
  }

  /// The best partner among the candidates `first`, `first + step` and so on.
  CONVOY_KERNEL Block::Least search(int place, const Point& point, int first, int step) const {
    const double radius2 = definition_.radius * definition_.radius;
    const bool merged = point.constituents > 1;
    Block::Least best{point.scale * radius2, none};
    const auto consider = [&](int other) {
      const Point& candidate = memory_.points[other];
      const double angle2 = squaredAngle(point, candidate);
      const double distance =
          angle2 * (merged && candidate.scale < point.scale ? candidate.scale : point.scale);
      if (distance < best.value && angle2 < radius2 && other != place) best = {distance, other};
    };
    const Tiling::Tile tile = tiling_.tileOf(point.rapidity, point.phi);
    const Tiling::Run below = placesOf(tile, -1), level = placesOf(tile, 0),
                      above = placesOf(tile, 1);
    if (step == 1) {
      for (int other = level.first; other < level.end; ++other) consider(other);
      for (int other = below.first; other < below.end; ++other) consider(other);
      for (int other = above.first; other < above.end; ++other) consider(other);
      for (int stray = 0; stray < strays_; ++stray) consider(memory_.lists[stray]);
      return best;
    }
    // As one list, so that a warp waits for memory once and not four times.
    const int one = level.end - level.first, two = one + below.end - below.first,
              three = two + above.end - above.first;
    for (int k = first; k < three + strays_; k += step) {
      consider(k < one     ? level.first + k
               : k < two   ? below.first + k - one
               : k < three ? above.first + k - two
                           : memory_.lists[k - three]);
    }
    return best;
  }

  CONVOY_KERNEL Tiling::Run placesOf(Tiling::Tile tile, int step) const {
    const Tiling::Run tiles = tiling_.neighbours(tile, step);
    return {memory_.starts[tiles.first], memory_.starts[tiles.end]};
  }

  // The three steps are collective. Every thread works out the same, and the leader writes it.

  CONVOY_KERNEL Tournament::Node renew(int place, const Point& point) {
    const Block::Least own = search(place, point, block_.thread(), block_.threads());
    const Block::Least best = block_.argMin(own.value, own.index);
    block_.sync();
    if (block_.leader()) {
      memory_.points[place].partner = best.index;
      if (best.index != none)
        memory_.bodies[place].partnerConstituents = memory_.points[best.index].constituents;
    }
    return tournament_.update(place, best.value);
  }

  CONVOY_KERNEL Tournament::Node finish(int place, const Point& point, const Body& body) {
    const bool kept = body.momentum.pt2() >= definition_.minPt * definition_.minPt;
    block_.sync();
    unlist(body.stray);
    jets_ += kept ? 1 : 0;
    if (block_.leader()) {
      remove(place);
      memory_.bodies[place].partnerConstituents = point.constituents;  // Its own, from here on.
      if (kept) memory_.lists[size_ - jets_] = place;
    }
    return tournament_.update(place, HUGE_VAL);
  }

  CONVOY_KERNEL Tournament::Node merge(int place, const Point& point, const Body& body) {
    const Body other = memory_.bodies[point.partner];
    const Momentum sum = body.momentum + other.momentum;
    const Point merged =
        pointOf(sum, sum.rapidity(), sum.phi(), point.constituents + body.partnerConstituents);
    const int tile = tiling_.numberOf(tiling_.tileOf(merged.rapidity, merged.phi));
    const bool stays = tile == body.tile || tile != other.tile;
    const int heir = stays ? place : point.partner, gone = stays ? point.partner : place;
    block_.sync();
    // The later of the two first, since unlisting moves the last stray.
    unlist(body.stray > other.stray ? body.stray : other.stray);
    unlist(body.stray > other.stray ? other.stray : body.stray);
    const bool strays = tile != body.tile && tile != other.tile;
    if (block_.leader()) {
      remove(gone);
      memory_.bodies[gone].heir = heir;
      memory_.points[heir] = merged;
      memory_.bodies[heir].momentum = sum;
      if (strays) memory_.lists[memory_.bodies[heir].stray = strays_] = heir;
    }
    strays_ += strays ? 1 : 0;
    block_.sync();
    tournament_.update(gone, HUGE_VAL);
    return renew(heir, merged);
  }

  CONVOY_KERNEL void remove(int place) const {
    memory_.points[place].rapidity = HUGE_VAL;
    memory_.points[place].constituents = 0;
  }

  CONVOY_KERNEL void unlist(int stray) {
    if (stray == none) return;
    --strays_;
    if (!block_.leader()) return;
    const int place = memory_.lists[stray];
    memory_.lists[stray] = memory_.lists[strays_];
    memory_.bodies[memory_.lists[stray]].stray = stray;
    memory_.bodies[place].stray = none;
  }

  Block block_;
  Workspace memory_;
  Definition definition_;
  Tiling tiling_;
  Tournament tournament_;
  int size_;
  int strays_ = 0;
  int jets_ = 0;
};

}  // namespace convoy::jets
