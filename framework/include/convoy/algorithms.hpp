/// Sorting, prefix sums, compaction and binning, for one event in `produce`. Like any launch they
/// are merged over the batch and run on every device, and for integers they give the same results
/// on all.
///
/// Each takes a `CONVOY_KERNEL` function of an element's index and further arguments, as `forEach`
/// does, which returns that element's key or value. `size` may be one that only the device knows.
/// The arrays that they return are working memory.
#pragma once

#include <convoy/context.hpp>
#include <convoy/detail/algorithm_kernels.hpp>

namespace convoy {

/// Gives the indices of the elements by rising key. Those of equal keys keep their order, and a NaN
/// comes last. A key may be of any trivially copyable type that has `<`.
template <auto KeyOf, class... Given>
DeviceArray<int> sortByKey(DeviceContext& gpu, Size size, const Given&... arguments) {
  using Key = typename detail::ElementFunction<KeyOf>::Result;
  const auto keys = detail::evaluate<KeyOf>(gpu, size, arguments...);
  DeviceArray<int> order = gpu.scratch<int>(size.bound()), spare = gpu.scratch<int>(size.bound());
  const auto tiles = static_cast<int>((size.bound() + detail::sortTile - 1) / detail::sortTile);
  gpu.launch<detail::sortTiles<Key>>({tiles, detail::algorithmThreads}, size, keys, order, spare);
  for (std::int64_t length = detail::sortTile; length < size.bound(); length *= 2) {
    gpu.forEach<detail::mergeRuns<Key>>(size, size, static_cast<int>(length), keys, order, spare);
    std::swap(order, spare);
  }
  return order;
}

/// Gives for each element the sum of the values before it, and then at `[size]` the sum of all.
template <auto ValueOf, class... Given>
auto prefixSum(DeviceContext& gpu, Size size, const Given&... arguments) {
  using Value = typename detail::ElementFunction<ValueOf>::Result;
  static_assert(std::is_arithmetic_v<Value> && sizeof(Value) >= sizeof(int),
                "a prefix sum is of floats, or of integers of at least 32 bits");
  const auto values = detail::evaluate<ValueOf>(gpu, size, arguments...);
  const auto sums = gpu.scratch<Value>(size.bound() + 1);
  gpu.launch<detail::sumUp<Value>>({1, detail::algorithmThreads}, size, values, sums);
  return sums;
}

/// The elements that `compact` has kept.
struct Compacted {
  DeviceArray<int> indices;  ///< Rising.
  Size size;                 ///< It can be the size of an output.
};

/// Finds the elements for which `Keeps` is true.
template <auto Keeps, class... Given>
Compacted compact(DeviceContext& gpu, Size size, const Given&... arguments) {
  static_assert(std::is_same_v<typename detail::ElementFunction<Keeps>::Result, bool>,
                "the function of a compaction returns a bool");
  const auto flags = detail::evaluate<Keeps>(gpu, size, arguments...);
  const auto indices = gpu.scratch<int>(size.bound());
  const auto counter = detail::makeCounter(gpu);
  gpu.launch<detail::listKept>({1, detail::algorithmThreads}, size, flags, indices, counter);
  return {indices, {indices.size(), counter.raw()}};
}

/// Makes the association that has each element as an item of its key, which is an `int` such as its
/// bin. An element with a negative key is left out. The items of one key are in rising order.
template <auto KeyOf, class... Given>
DeviceTable<Association::View> associate(ScopedContext& gpu,
                                         const DeviceOutput<Association>& output, Size size,
                                         const Given&... arguments) {
  static_assert(std::is_same_v<typename detail::ElementFunction<KeyOf>::Result, int>,
                "the key of an association is an int");
  const auto keys = detail::evaluate<KeyOf>(gpu, size, arguments...);
  const auto order = sortByKey<detail::negativeLast>(gpu, size, keys);
  const auto counter = detail::makeCounter(gpu);
  const auto pairs = gpu.create(output, Size(keys.size(), counter.raw()));
  gpu.forEach<detail::listPairs>(size, size, keys, order, pairs, counter);
  return pairs;
}

}  // namespace convoy
