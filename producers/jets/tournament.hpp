#pragma once

#include <cmath>

#include <convoy/block.hpp>

#include "prefetch.hpp"

namespace convoy::jets {

/// The least of many keys that keep changing: a tree in which each node holds its least child. On a
/// card a node has a child for each thread of a warp, so the tree is two or three levels deep. Each
/// thread then reads and writes only the child of its own number.
class Tournament {
 public:
  struct alignas(16) Node {
    double key;
    int index;
    int partner;  ///< It is only carried along.
  };

  /// The most nodes that the highest level has.
  static constexpr int topNodes = Warp::lanesOnACard;
  /// Enough for the other levels of `size` keys, on any device.
  static std::int64_t nodesFor(std::int64_t size) { return size + size / 3 + 256; }

  CONVOY_KERNEL Tournament(const Block& block, Node* nodes, Node* top, int size)
      : block_(block), leaves_(nodes), top_(top), size_(size) {}

  /// Sets a key before `build`, from one thread.
  CONVOY_KERNEL void enter(const Node& leaf) const { leaves_[leaf.index] = leaf; }

  // The rest is collective.

  CONVOY_KERNEL Node build() const {
    Node* level = leaves_;
    for (int size = size_;; size = parents(size)) {
      for (const int index : block_.range(size, padded(size))) level[index] = {HUGE_VAL, index, 0};
      block_.sync();
      if (size <= fanOut()) return least(level);
      Node* const above = levelAbove(level, size);
      for (int parent = 0; parent < parents(size); ++parent) {
        const Node winner = least(level + firstChild(parent));
        if (block_.leader()) above[parent] = winner;
      }
      level = above;
    }
  }

  /// Announces a change to that key.
  CONVOY_KERNEL void prefetch(int index) const {
    jets::prefetch(leaves_ + firstChild(parentOf(index)) + block_.thread());
  }

  /// Changes a key, and returns the least of all; of equal keys, that of the least index.
  CONVOY_KERNEL Node update(Node winner) const {
    Node* level = leaves_;
    for (int size = size_, index = winner.index;; size = parents(size)) {
      winner = replace(level, index, winner);
      if (size <= fanOut()) return winner;
      level = levelAbove(level, size);
      index = parentOf(index);
    }
  }

  /// Takes a key out. An `update` of the key `next` has to follow, which mends the nodes that the
  /// two have in common.
  CONVOY_KERNEL void remove(int index, int next) const {
    Node winner{HUGE_VAL, index, 0};
    Node* level = leaves_;
    for (int size = size_; parentOf(index) != parentOf(next); size = parents(size)) {
      winner = replace(level, index, winner);
      level = levelAbove(level, size);
      index = parentOf(index);
      next = parentOf(next);
    }
    if (owns(index)) level[index] = winner;
  }

 private:
  /// A warp looks at 32 children at once, and a lone thread at 4.
  CONVOY_KERNEL bool isAlone() const { return block_.warp().lanes() == 1; }
  CONVOY_KERNEL int fanOut() const { return isAlone() ? 4 : 32; }

  CONVOY_KERNEL int parentOf(int index) const { return index >> (isAlone() ? 2 : 5); }
  CONVOY_KERNEL int parents(int size) const { return parentOf(size + fanOut() - 1); }
  CONVOY_KERNEL int firstChild(int parent) const { return parent * fanOut(); }
  CONVOY_KERNEL int padded(int size) const { return firstChild(parents(size)); }
  CONVOY_KERNEL Node* levelAbove(Node* level, int size) const {
    return parents(size) <= fanOut() ? top_ : level + padded(size);
  }
  CONVOY_KERNEL bool owns(int index) const {
    return isAlone() || index - firstChild(parentOf(index)) == block_.thread();
  }

  /// Returns the least of the new node and its siblings.
  CONVOY_KERNEL Node replace(Node* level, int index, const Node& node) const {
    if (owns(index)) level[index] = node;
    return least(level + firstChild(parentOf(index)));
  }

  CONVOY_KERNEL Node least(const Node* children) const {
    if (!isAlone()) {
      const Node own = children[block_.thread()];
      const auto [key, lane] = block_.argMin(own.key, block_.thread());
      const Warp warp = block_.warp();
      return {key, warp.shuffle(own.index, lane), warp.shuffle(own.partner, lane)};
    }
    // Without branches, since which child wins cannot be predicted.
    const Node* left = children + (children[1].key < children[0].key ? 1 : 0);
    const Node* right = children + (children[3].key < children[2].key ? 3 : 2);
    return left[(right->key < left->key ? 1 : 0) * (right - left)];
  }

  Block block_;
  Node* leaves_;
  Node* top_;
  int size_;
};

}  // namespace convoy::jets
