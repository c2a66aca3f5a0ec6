#pragma once

#include <cmath>

#include <convoy/block.hpp>

#include "hints.hpp"

namespace convoy::jets {

/// The least of many keys that keep changing: a tree in which each node holds its least child. On a
/// GPU a node has a child for each thread of a warp, so the tree is two or three levels deep. Each
/// thread then reads and writes only the child of its own number.
///
/// Nodes are numbered as in a heap, but without a root. The highest level has memory of its own.
class Tournament {
 public:
  struct alignas(16) Node {
    double key;
    int index;
    int partner;  ///< It is only carried along.
  };

  /// The most nodes that the highest level has.
  static constexpr int topNodes = Warp::lanesOnAGpu;
  /// Enough for the other levels of `size` keys, on any device.
  static std::int64_t nodesFor(std::int64_t size) { return 2 * size + size / 3 + 4L * topNodes; }

  CONVOY_KERNEL Tournament(const Block& block, Node* nodes, Node* top, int size)
      : block_(block), nodes_(nodes), top_(top), firstLeaf_(fanOut()) {
    while (firstChild(firstLeaf_) - firstLeaf_ < size) firstLeaf_ = firstChild(firstLeaf_);
  }

  /// Sets a key before `build`, from one thread.
  CONVOY_KERNEL void enter(const Node& leaf) const { nodes_[firstLeaf_ + leaf.index] = leaf; }

  // The rest is collective.

  CONVOY_KERNEL Node build(int size) const {
    for (int first = firstLeaf_, last = first + size - 1;;) {
      Node* const level = isTop(first) ? top_ : nodes_;
      for (const int node : block_.range(last + 1, eldest(last) + fanOut()))
        level[node] = {HUGE_VAL, 0, 0};
      block_.sync();
      if (isTop(first)) return least(top_);
      first = parentOf(first);
      last = parentOf(last);
      for (int node = first; node <= last; ++node) {
        const Node winner = least(nodes_ + firstChild(node));
        if (block_.leader()) (isTop(node) ? top_ : nodes_)[node] = winner;
      }
    }
  }

  /// Announces a change to that key.
  CONVOY_KERNEL void prefetch(int index) const {
    jets::prefetch(nodes_ + (eldest(firstLeaf_ + index) + block_.thread()));
  }

  /// Changes a key, and returns the least of all; of equal keys, that of the least index.
  CONVOY_KERNEL Node update(Node winner) const {
    int node = firstLeaf_ + winner.index;
    do {
      winner = replace(nodes_, node, winner);
      node = parentOf(node);
    } while (!isTop(node));
    return replace(top_, node, winner);
  }

  /// Takes a key out. An `update` of the key `next` has to follow, which mends the nodes that the
  /// two have in common.
  CONVOY_KERNEL void remove(int index, int next) const {
    Node winner{HUGE_VAL, 0, 0};
    int node = firstLeaf_ + index;
    for (int other = firstLeaf_ + next; eldest(node) != eldest(other); other = parentOf(other)) {
      winner = replace(nodes_, node, winner);
      node = parentOf(node);
    }
    if (!owns(node)) return;
    if (isTop(node)) {
      top_[node] = winner;
    } else {
      nodes_[node] = winner;
    }
  }

 private:
  /// A warp looks at 32 children at once, and a lone thread at 4.
  CONVOY_KERNEL bool isAlone() const { return block_.warp().lanes() == 1; }
  CONVOY_KERNEL int fanOut() const { return isAlone() ? 4 : 32; }

  CONVOY_KERNEL bool isTop(int node) const { return node < fanOut(); }
  CONVOY_KERNEL int parentOf(int node) const { return (node >> (isAlone() ? 2 : 5)) - 1; }
  CONVOY_KERNEL int firstChild(int node) const { return (node + 1) * fanOut(); }
  /// The first of the node and its siblings.
  CONVOY_KERNEL int eldest(int node) const { return node & -fanOut(); }
  CONVOY_KERNEL bool owns(int node) const {
    return isAlone() || node - eldest(node) == block_.thread();
  }

  /// Returns the least of the new value and its siblings.
  CONVOY_KERNEL Node replace(Node* level, int node, const Node& value) const {
    if (isAlone()) {
      level[node] = value;
      return least(level + eldest(node));
    }
    Node& stored = level[eldest(node) + block_.thread()];
    Node own = value;
    if (!owns(node)) own = stored;
    const Node winner = leastOfLanes(own);
    // The store comes last. On an H100 the whole kernel takes half as long again if it is made
    // while the siblings are still being loaded.
    block_.sync();
    if (owns(node)) stored = own;
    return winner;
  }

  CONVOY_KERNEL Node least(const Node* children) const {
    if (!isAlone()) return leastOfLanes(children[block_.thread()]);
    // Without branches, since which child wins cannot be predicted.
    const Node* left = children + (children[1].key < children[0].key ? 1 : 0);
    const Node* right = children + (children[3].key < children[2].key ? 3 : 2);
    return left[(right->key < left->key ? 1 : 0) * (right - left)];
  }

  CONVOY_KERNEL Node leastOfLanes(Node own) const {
    const auto [key, lane] = block_.argMin(own.key, block_.thread());
    const Warp warp = block_.warp();
    return {key, warp.shuffle(own.index, lane), warp.shuffle(own.partner, lane)};
  }

  Block block_;
  Node* nodes_;
  Node* top_;
  int firstLeaf_;
};

}  // namespace convoy::jets
