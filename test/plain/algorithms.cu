#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_select.cuh>
#include <cub/util_allocator.cuh>
#include <thrust/device_vector.h>
#include <thrust/execution_policy.h>
#include <thrust/scan.h>
#include <thrust/sort.h>
#include <thrust/transform.h>

#include "plain/cases.hpp"

namespace convoy::test {

namespace {

template <class Algorithm>
void withWorkspace(const Call& c, const Algorithm& algorithm) {
  std::size_t bytes = 0;
  must(algorithm(nullptr, bytes));
  must(algorithm(c.scratch<std::byte>(bytes), bytes));
}

struct IsOdd {
  __host__ __device__ bool operator()(Word word) const { return word % 2 == 1; }
};
struct ByLowBits {
  __host__ __device__ bool operator()(Word a, Word b) const { return a % 1024 < b % 1024; }
};

/// It reuses a block at once on the same stream.
void useCachingAllocator(const Call& c, cudaStream_t stream) {
  static cub::CachingDeviceAllocator allocator(true);
  void* block = nullptr;
  must(allocator.DeviceAllocate(&block, c.bytes(), stream));
  triple(c, c.in, static_cast<Word*>(block), stream);
  addNumber(c, static_cast<Word*>(block), c.out, stream);
  must(allocator.DeviceFree(block));
}

}  // namespace

const bool hasAlgorithmCases = addCases(
    {{"cub_sort",
      [](const Call& c) {
        withWorkspace(c, [&](void* space, std::size_t& bytes) {
          return cub::DeviceRadixSort::SortKeys(space, bytes, c.in, c.out, c.size, 0, 32, c.stream);
        });
      }},
     {"cub_scan",
      [](const Call& c) {
        withWorkspace(c, [&](void* space, std::size_t& bytes) {
          return cub::DeviceScan::InclusiveSum(space, bytes, c.in, c.out, c.size, c.stream);
        });
      }},
     {"cub_reduce",
      [](const Call& c) {
        withWorkspace(c, [&](void* space, std::size_t& bytes) {
          return cub::DeviceReduce::Sum(space, bytes, c.in, c.out, c.size, c.stream);
        });
      }},
     {"cub_select",
      [](const Call& c) {
        int* count = c.scratch<int>(1);
        withWorkspace(c, [&](void* space, std::size_t& bytes) {
          return cub::DeviceSelect::If(space, bytes, c.in, c.out, count, c.size, IsOdd(), c.stream);
        });
      }},
     {"thrust",
      [](const Call& c) {
        const auto policy = thrust::cuda::par_nosync.on(c.stream);
        thrust::transform(policy, c.in, c.in + c.size, c.out, ::cuda::std::negate<>());
        thrust::stable_sort(policy, c.out, c.out + c.size, ByLowBits());
        thrust::inclusive_scan(policy, c.out, c.out + c.size, c.out);
      }},
     {"thrust_with_no_stream",
      [](const Call& c) {
        const thrust::device_ptr<const Word> in(c.in);
        thrust::device_vector<Word> words(in, in + c.size);
        thrust::stable_sort(words.begin(), words.end(), ByLowBits());
        const Word least = words[0];
        if (least % 1024 > words[c.size - 1] % 1024) throw Error("it is not sorted");
        tripleInto(c, words.data().get());
        answerFrom(c, words.data().get());
      }},
     {"caching_allocator", [](const Call& c) { useCachingAllocator(c, c.stream); }},
     {"caching_allocator_on_default_stream",
      [](const Call& c) { useCachingAllocator(c, nullptr); }}});

}  // namespace convoy::test
