#pragma once

#include <convoy/table.hpp>

namespace convoy {

/// A one-to-many association, such as the cells of each cluster or the hits in each bin. It has a
/// row for each pair, by rising key, so files and `convoy compare` take it as any other table.
/// `associate` in algorithms.hpp makes one.
CONVOY_TABLE(Association, (std::int32_t, key), (std::int32_t, item));

/// Some items of an association, which lie side by side.
class AssociatedItems {
 public:
  CONVOY_KERNEL AssociatedItems(const std::int32_t* first, int size) : first_(first), size_(size) {}

  CONVOY_KERNEL int size() const { return size_; }
  CONVOY_KERNEL int operator[](int index) const { return first_[index]; }
  CONVOY_KERNEL const std::int32_t* begin() const { return first_; }
  CONVOY_KERNEL const std::int32_t* end() const { return first_ + size_; }

 private:
  const std::int32_t* first_;
  int size_;
};

namespace detail {

/// The first place from `low` up to `high` for which `isBefore` is false, or else `high`.
template <class IsBefore>
CONVOY_KERNEL int partitionPoint(int low, int high, const IsBefore& isBefore) {
  while (low < high) {
    const int middle = low + (high - low) / 2;
    isBefore(middle) ? low = middle + 1 : high = middle;
  }
  return low;
}

}  // namespace detail

/// The items of the keys from `firstKey` to `lastKey`, both included. It takes two binary searches.
CONVOY_KERNEL AssociatedItems itemsOf(const Association::ConstView& pairs, int firstKey,
                                      int lastKey) {
  const int first =
      detail::partitionPoint(0, pairs.size(), [&](int row) { return pairs.key[row] < firstKey; });
  const int end = detail::partitionPoint(first, pairs.size(),
                                         [&](int row) { return pairs.key[row] <= lastKey; });
  return {pairs.item + first, end - first};
}

CONVOY_KERNEL AssociatedItems itemsOf(const Association::ConstView& pairs, int key) {
  return itemsOf(pairs, key, key);
}

}  // namespace convoy
