#pragma once

#include <cmath>

#include <convoy/block.hpp>

namespace convoy::jets {

/// The least of many keys that keep changing: a tree in which each node holds its least child. On a
/// card a node has a child for each thread of a warp, so the tree is two or three levels deep.
class Tournament {
 public:
  struct alignas(16) Node {
    double key;
    int index;
  };

  /// Enough for `size` keys on any device.
  static std::int64_t nodesFor(std::int64_t size) { return size + size / 3 + 256; }

  CONVOY_KERNEL Tournament(const Block& block, Node* nodes, int size)
      : block_(block), nodes_(nodes), size_(size) {}

  /// Sets a key before `build`, from one thread.
  CONVOY_KERNEL void enter(int index, double key) const { nodes_[index] = {key, index}; }

  // The rest is collective.

  CONVOY_KERNEL Node build() const {
    Node* level = nodes_;
    for (int size = size_;; size = parents(size)) {
      for (const int index : block_.range(size, padded(size))) level[index] = {HUGE_VAL, index};
      block_.sync();
      if (size <= fanOut()) return least(level);
      Node* above = level + padded(size);
      for (int parent = 0; parent < parents(size); ++parent) {
        const Node winner = least(level + firstChild(parent));
        if (block_.leader()) above[parent] = winner;
      }
      level = above;
    }
  }

  /// Changes a key, and returns the least of all; of equal keys, that of the least index.
  CONVOY_KERNEL Node update(int index, double key) const {
    Node winner{key, index};
    Node* level = nodes_;
    for (int size = size_;; size = parents(size)) {
      const int parent = parentOf(index);
      // Each thread reads the child of its own number, so no thread reads what another wrote.
      if (isAlone() || index - firstChild(parent) == block_.thread()) level[index] = winner;
      winner = least(level + firstChild(parent));
      if (size <= fanOut()) return winner;
      level += padded(size);
      index = parent;
    }
  }

 private:
  /// A warp looks at 32 children at once, and a lone thread at 4.
  CONVOY_KERNEL bool isAlone() const { return block_.warp().lanes() == 1; }
  CONVOY_KERNEL int fanOut() const { return isAlone() ? 4 : 32; }

  CONVOY_KERNEL int parentOf(int index) const { return index >> (isAlone() ? 2 : 5); }
  CONVOY_KERNEL int parents(int size) const { return parentOf(size + fanOut() - 1); }
  CONVOY_KERNEL int firstChild(int parent) const { return parent * fanOut(); }
  CONVOY_KERNEL int padded(int size) const { return firstChild(parents(size)); }

  CONVOY_KERNEL Node least(const Node* children) const {
    if (!isAlone()) {
      const Node own = children[block_.thread()];
      const Block::Least winner = block_.argMin(own.key, own.index);
      return {winner.value, winner.index};
    }
    // Without branches, since which child wins cannot be predicted.
    const Node* left = children + (children[1].key < children[0].key ? 1 : 0);
    const Node* right = children + (children[3].key < children[2].key ? 3 : 2);
    return left[(right->key < left->key ? 1 : 0) * (right - left)];
  }

  Block block_;
  Node* nodes_;
  int size_;
};

}  // namespace convoy::jets
