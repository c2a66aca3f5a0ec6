/// The kernels behind algorithms.hpp.
#pragma once

#include <algorithm>

#include <convoy/association.hpp>
#include <convoy/context.hpp>

namespace convoy::detail {

inline constexpr int algorithmThreads = 256;
/// A block sorts this many elements.
inline constexpr int sortTile = 1024;

template <auto Function, class Pointer = decltype(Function)>
struct ElementFunction {
  static_assert(never<Pointer>,
                "an algorithm takes a CONVOY_KERNEL function that returns a value, and whose first "
                "parameter is the element's index, an int");
};

template <auto Function, class Value, class... Parameters, bool NoThrow>
struct ElementFunction<Function, Value (*)(int, Parameters...) noexcept(NoThrow)> {
  using Result = Value;
  CONVOY_KERNEL static void store(int i, Value* results, Parameters... arguments) {
    results[i] = Function(i, arguments...);
  }
};

template <auto Function, class... Given>
auto evaluate(DeviceContext& gpu, Size size, const Given&... arguments) {
  const auto results = gpu.scratch<typename ElementFunction<Function>::Result>(size.bound());
  gpu.forEach<ElementFunction<Function>::store>(size, results, arguments...);
  return results;
}

/// A count of 0. Unlike scratch memory, what is uploaded lasts as long as the batch's products.
inline DeviceArray<Counter> makeCounter(DeviceContext& gpu) {
  return gpu.upload(std::array{Counter{}});
}

template <class Key>
CONVOY_KERNEL bool sortsBefore(const Key& a, const Key& b) {
  if constexpr (std::is_floating_point_v<Key>) {
    return a < b ||
           (b != b && a == a);  // NOLINT(misc-redundant-expression): only a NaN differs from itself
  } else {
    return a < b;
  }
}

/// Merges the sorted runs of that length in pairs. The element at `place` finds where it belongs by
/// a search of the other run, so all elements can move at once.
template <class Key>
CONVOY_KERNEL void mergeRuns(int place, int size, int length, const Key* keys, const int* from,
                             int* to) {
  const int own = place / length * length, other = own ^ length;
  const Key key = keys[from[place]];
  const int first = std::min(other, size);
  const int found = partitionPoint(first, first + std::min(length, size - first), [&](int at) {
    return own < other ? sortsBefore(keys[from[at]], key) : !sortsBefore(key, keys[from[at]]);
  });
  to[std::min(own, other) + (place - own) + (found - first)] = from[place];
}

}  // namespace convoy::detail

namespace convoy {

/// For a kernel: all threads of the block sort the `size` indices in `order` by their `keys`, as
/// `sortByKey` does. `spare` has room for as many. The block has to `sync` before it reads them.
template <class Key>
CONVOY_KERNEL void sortInBlock(const Block& block, int size, const Key* keys, int* order,
                               int* spare) {
#ifndef __CUDA_ARCH__
  if (block.threads() == 1) {
    std::stable_sort(order, order + size,
                     [keys](int a, int b) { return detail::sortsBefore(keys[a], keys[b]); });
    return;
  }
#endif
  for (int length = 1; length < size; length *= 4) {
    block.sync();
    for (const int i : block.range(size)) detail::mergeRuns(i, size, length, keys, order, spare);
    block.sync();
    for (const int i : block.range(size))
      detail::mergeRuns(i, size, 2 * length, keys, spare, order);
  }
}

}  // namespace convoy

namespace convoy::detail {

template <class Key>
CONVOY_KERNEL void sortTiles(const Block& block, int size, const Key* keys, int* order,
                             int* spare) {
  const int first = block.index() * sortTile, last = std::min(first + sortTile, size);
  for (const int i : block.range(first, last)) order[i] = i;
  if (first < last) sortInBlock(block, last - first, keys, order + first, spare + first);
}

template <class Value>
CONVOY_KERNEL void sumUp(const Block& block, int size, const Value* values, Value* sums) {
  Value sum{};
  for (int first = 0; first < size; first += block.threads()) {
    const int i = first + block.thread();
    const auto [before, total] = block.scan(i < size ? values[i] : Value{});
    if (i < size) sums[i] = sum + before;
    sum += total;
  }
  if (block.leader()) sums[size] = sum;
}

CONVOY_KERNEL void listKept(const Block& block, int size, const bool* flags, int* indices,
                            Counter* counter) {
  int kept = 0;
  for (int first = 0; first < size; first += block.threads()) {
    const int i = first + block.thread();
    const bool keeps = i < size && flags[i];
    const auto [before, total] = block.scan(keeps ? 1 : 0);
    if (keeps) indices[kept + before] = i;
    kept += total;
  }
  if (block.leader()) counter->rows = kept;
}

CONVOY_KERNEL unsigned negativeLast(int i, const int* keys) {
  return static_cast<unsigned>(keys[i]);
}

CONVOY_KERNEL void listPairs(int row, int size, const int* keys, const int* order,
                             Association::View pairs, Counter* counter) {
  if (keys[order[row]] < 0) return;
  pairs.store(row, {keys[order[row]], order[row]});
  if (row + 1 == size || keys[order[row + 1]] < 0) counter->rows = row + 1;
}

}  // namespace convoy::detail
