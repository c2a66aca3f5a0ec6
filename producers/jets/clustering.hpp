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
///
/// On a card, the warps of a multiprocessor have far more data than its cache holds. A step
/// therefore asks early for the memory that it will read.
#pragma once

#include <convoy/jets.hpp>

#include "neighbourhood.hpp"
#include "search.hpp"

namespace convoy::jets {

enum class Algorithm : std::uint8_t { AntiKt, Kt, Cambridge };

struct Definition {
  Algorithm algorithm;
  double radius, minPt;
};

class Clustering {
 public:
  CONVOY_KERNEL Clustering(const Block& block, const Workspace& memory,
                           const Definition& definition, const Tiling& tiling, int size)
      : block_(block),
        memory_(memory),
        definition_(definition),
        tiling_(tiling),
        tournament_(block, memory.nodes, block.shared<SharedMemory>()->top.data(), size),
        strays_(block.shared<SharedMemory>()->strays.data(), memory.lists),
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
            constituents, tiling_.numberOf(tiling_.tileOf(rapidity, phi))};
  }

  /// Clusters the points and bodies, and returns the number of jets above the cut.
  CONVOY_KERNEL int run() {
    for (const int place : block_.range(size_)) {
      Search search(memory_.points[place], place, definition_.radius);
      around(search.point).visitAll([&](int other) {
        search.consider(other, memory_.points[other]);
      });
      tournament_.enter({search.distance, place, search.partner});
    }
    for (Tournament::Node least = tournament_.build(); least.key != HUGE_VAL;) {
      block_.sync();
      tournament_.prefetch(least.index);
      least =
          least.partner == none ? finish(least.index) : renew(merge(least.index, least.partner));
    }
    block_.sync();
    return jets_;
  }

 private:
  CONVOY_KERNEL bool isAlone() const { return block_.warp().lanes() == 1; }

  CONVOY_KERNEL Neighbourhood around(const Point& point) const {
    return {memory_.starts, tiling_, tiling_.tileOf(point.rapidity, point.phi), strays_};
  }

  // The rest is collective. Every thread works out the same, and one writes it.

  CONVOY_KERNEL Tournament::Node finish(int place) {
    const Body body = memory_.bodies[place];
    const int constituents = memory_.points[place].constituents;
    const bool kept = body.momentum.pt2() >= definition_.minPt * definition_.minPt;
    block_.sync();
    unlist(body.stray);
    jets_ += kept ? 1 : 0;
    if (block_.leader()) {
      remove(place);
      memory_.bodies[place].partnerConstituents = constituents;  // Its own, from here on.
      if (kept) memory_.lists[size_ - jets_] = place;
    }
    return tournament_.update({HUGE_VAL, place, none});
  }

  /// Returns a search for the merged pseudojet's partner. If the partner is no longer what it was
  /// when the pseudojet chose it, nothing is merged, and the search is for the pseudojet itself.
  CONVOY_KERNEL Search merge(int place, int partner) {
    const Point own = memory_.points[place], partnerPoint = memory_.points[partner];
    const Body body = memory_.bodies[place];
    // The body may lie across two sectors of the cache.
    prefetch(block_.leader() ? static_cast<const void*>(&memory_.bodies[partner])
                             : &memory_.bodies[partner].stray);
    if (partnerPoint.constituents != body.partnerConstituents)
      return {own, place, definition_.radius};
    const Body partnerBody = memory_.bodies[partner];
    const Momentum sum = body.momentum + partnerBody.momentum;
    const Point merged =
        pointOf(sum, sum.rapidity(), sum.phi(), own.constituents + partnerPoint.constituents);
    const bool stays = merged.tile == own.tile || merged.tile != partnerPoint.tile;
    const int heir = stays ? place : partner, gone = stays ? partner : place;
    const int tile = stays ? own.tile : partnerPoint.tile;
    block_.sync();
    // The later of the two first, since unlisting moves the last stray.
    unlist(body.stray > partnerBody.stray ? body.stray : partnerBody.stray);
    unlist(body.stray > partnerBody.stray ? partnerBody.stray : body.stray);
    if (block_.leader()) {
      remove(gone);
      memory_.bodies[gone].heir = heir;
      memory_.points[heir] = {merged.rapidity, merged.phi, merged.scale, merged.constituents, tile};
      memory_.bodies[heir].momentum = sum;
      if (merged.tile != tile) strays_[memory_.bodies[heir].stray = strays_.size] = heir;
    }
    strays_.size += merged.tile != tile ? 1 : 0;
    tournament_.remove(gone, heir);
    block_.sync();
    return {merged, heir, definition_.radius};
  }

  CONVOY_KERNEL Tournament::Node renew(Search search) {
    const Neighbourhood candidates = around(search.point);
    const auto consider = [&](int other) { search.consider(other, Point(memory_.points[other])); };
    if (isAlone()) {
      candidates.visitAll(consider);
    } else {
#ifdef __CUDA_ARCH__
#pragma unroll 1  // It saves registers.
#endif
      for (const int k : block_.range(candidates.size())) consider(candidates[k]);
    }
    const auto [distance, partner] = block_.argMin(search.distance, search.partner);
    if (partner != none && search.partner == partner)
      memory_.bodies[search.place].partnerConstituents = search.partnerConstituents;
    return tournament_.update({distance, search.place, partner});
  }

  CONVOY_KERNEL void remove(int place) const {
    memory_.points[place].rapidity = HUGE_VAL;
    memory_.points[place].constituents = 0;
  }

  CONVOY_KERNEL void unlist(int stray) {
    if (stray == none) return;
    --strays_.size;
    if (!block_.leader()) return;
    const int place = strays_[stray];
    strays_[stray] = strays_[strays_.size];
    memory_.bodies[strays_[stray]].stray = stray;
    memory_.bodies[place].stray = none;
  }

  Block block_;
  Workspace memory_;
  Definition definition_;
  Tiling tiling_;
  Tournament tournament_;
  Strays strays_;
  int size_;
  int jets_ = 0;
};

}  // namespace convoy::jets
