/// Sequential recombination of one event by one warp, or by one thread on the CPU. The steps are
/// serial by nature, so a GPU is filled by the events of a batch, and a warp shares each search.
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
/// A key is still good if the partner's place is no farther away than the key says. That relies on
/// a distance having the same bits each time, which is one reason to fuse no multiply-adds.
///
/// On a GPU, the warps of a multiprocessor have far more data than its cache holds. A step
/// therefore touches as few lines of memory as it can, and asks for them early.
#pragma once

#include "hints.hpp"
#include "neighbourhood.hpp"
#include "search.hpp"

namespace convoy::jets {

class Clustering {
 public:
  /// The block's `SharedMemory` has the tiling and the definition.
  CONVOY_KERNEL Clustering(const Block& block, const Workspace& memory, int size)
      : block_(block),
        memory_(memory),
        definition_(block.shared<SharedMemory>()->definition),
        tiling_(block.shared<SharedMemory>()->tiling),
        tournament_(block, memory.nodes, block.shared<SharedMemory>()->top.data(), size),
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
            constituents, tiling_.tileOf(rapidity, phi)};
  }

  /// Clusters the points and momenta, and returns the number of jets above the cut.
  CONVOY_KERNEL int run() {
    for (const int place : block_.range(size_)) {
      Search search = searchFor(memory_.points[place], place);
      around(search.point).visitAll([&](int other) {
        search.consider(other, memory_.points[other]);
      });
      tournament_.enter({search.distance, place, search.partner});
    }
    for (Tournament::Node least = tournament_.build(size_); least.key != HUGE_VAL;) {
      block_.sync();
      tournament_.prefetch(least.index);
      least = least.partner == none ? finish(least.index) : renew(merge(least));
    }
    block_.sync();
    return jets_;
  }

 private:
  CONVOY_KERNEL bool isAlone() const { return block_.warp().lanes() == 1; }

  CONVOY_KERNEL Search searchFor(const Point& point, int place) const {
    return {point, place, definition_.radius2};
  }
  /// The point must have its true tile, even if it is a stray.
  CONVOY_KERNEL Neighbourhood around(const Point& point) const {
    return {memory_.starts, tiling_, point.tileOrHeir};
  }

  // The rest is collective. Every thread works out the same, and one writes it.

  CONVOY_KERNEL Tournament::Node finish(int place) {
    const bool kept = memory_.momenta[place].pt2() >= definition_.minPt2;
    const bool stray = memory_.points[place].tileOrHeir == none;
    block_.sync();
    if (stray) unlist(place);
    jets_ += kept ? 1 : 0;
    if (block_.leader()) {
      remove(place, none);
      if (kept) memory_.lists[size_ - jets_] = place;
    }
    return tournament_.update({HUGE_VAL, place, none});
  }

  /// Returns a search for the merged pseudojet's partner. If the partner has gone or moved away
  /// since the pseudojet chose it, nothing is merged, and the search is for the pseudojet itself.
  CONVOY_KERNEL Search merge(const Tournament::Node& least) {
    const int place = least.index, partner = least.partner;
    Point own = memory_.points[place];
    const Point other = memory_.points[partner];
    const Momentum sum = memory_.momenta[place] + memory_.momenta[partner];
    tournament_.prefetch(partner);
    if (searchFor(own, place).distanceTo(other) > least.key) {
      own.tileOrHeir = tiling_.tileOf(own.rapidity, own.phi);
      return searchFor(own, place);
    }
    const Point merged =
        pointOf(sum, sum.rapidity(), sum.phi(), own.constituents + other.constituents);
    const bool moves = merged.tileOrHeir != own.tileOrHeir && merged.tileOrHeir == other.tileOrHeir;
    const bool strays = merged.tileOrHeir != own.tileOrHeir && !moves;
    const int heir = moves ? partner : place, gone = moves ? place : partner;
    block_.sync();
    if (own.tileOrHeir == none) unlist(place);
    if (other.tileOrHeir == none) unlist(partner);
    if (block_.leader()) {
      remove(gone, heir);
      memory_.points[heir] = {merged.rapidity, merged.phi, merged.scale, merged.constituents,
                              strays ? none : merged.tileOrHeir};
      memory_.momenta[heir] = sum;
      if (strays) memory_.lists[strays_] = heir;
    }
    strays_ += strays ? 1 : 0;
    tournament_.remove(gone, heir);
    block_.sync();
    return searchFor(merged, heir);
  }

  CONVOY_KERNEL Tournament::Node renew(Search search) {
    const Neighbourhood candidates = around(search.point);
    const auto consider = [&](int other) { search.consider(other, Point(memory_.points[other])); };
    if (isAlone()) {
      candidates.visitAll(consider);
    } else {
      considerOwnShare(search, candidates);
    }
    CONVOY_JETS_ROLLED
    for (const int stray : block_.range(strays_)) consider(memory_.lists[stray]);
    const auto [distance, partner] = block_.argMin(search.distance, search.partner);
    return tournament_.update({distance, search.place, partner});
  }

  /// Among pile-up there are hundreds of candidates, and a thread then waits for several at once.
  CONVOY_KERNEL void considerOwnShare(Search& search, const Neighbourhood& candidates) const {
    constexpr int atOnce = 3;
    const int threads = block_.threads();
    int k = block_.thread();
    CONVOY_JETS_ROLLED
    for (int left = candidates.size(); left > 2 * threads; left -= atOnce * threads) {
      std::array<int, atOnce> places{};
      std::array<Point, atOnce> points{};
      for (int i = 0; i < atOnce; ++i, k += threads) {
        places[i] = candidates[k < candidates.size() ? k : 0];
        points[i] = memory_.points[places[i]];
      }
      for (int i = 0; i < atOnce; ++i) search.consider(places[i], points[i]);
    }
    CONVOY_JETS_ROLLED
    for (; k < candidates.size(); k += threads)
      search.consider(candidates[k], Point(memory_.points[candidates[k]]));
  }

  CONVOY_KERNEL void remove(int place, int heir) const {
    memory_.points[place].rapidity = HUGE_VAL;
    memory_.points[place].tileOrHeir = heir;
  }

  /// Takes a place out of the list of strays.
  CONVOY_KERNEL void unlist(int place) {
    const int last = memory_.lists[--strays_];
    CONVOY_JETS_ROLLED
    for (const int stray : block_.range(strays_)) {
      if (memory_.lists[stray] == place) memory_.lists[stray] = last;
    }
    block_.sync();
  }

  Block block_;
  Workspace memory_;
  const Definition& definition_;
  const Tiling& tiling_;
  Tournament tournament_;
  int size_;
  int strays_ = 0;
  int jets_ = 0;
};

}  // namespace convoy::jets
