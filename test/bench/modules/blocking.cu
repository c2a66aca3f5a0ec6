/// Thrust as people write it, with its waits and its `cudaMalloc`.
#include <algorithm>
#include <bit>

#include <convoy/producer.hpp>

#include "examples/words.hpp"

#ifdef __CUDACC__
#include <thrust/copy.h>
#include <thrust/execution_policy.h>
#include <thrust/extrema.h>
#include <thrust/reduce.h>
#include <thrust/sort.h>
#include <thrust/transform.h>

namespace convoy::bench {

struct IsOdd {
  __device__ bool operator()(unsigned word) const { return (word >> 9 & 1) != 0; }
};
struct CellOf {
  __device__ unsigned operator()(unsigned word) const { return word >> 26; }
};

/// Keeps half of the words, adds them up by cell, and returns the largest sum plus the number of
/// cells.
unsigned hottestCell(const unsigned* words, int size, cudaStream_t stream) {
  const auto on = thrust::cuda::par.on(stream);
  unsigned *kept, *keys, *cells, *sums;
  for (unsigned** array : {&kept, &keys, &cells, &sums}) cudaMalloc(array, size * sizeof(unsigned));
  const auto count = thrust::copy_if(on, words, words + size, kept, IsOdd{}) - kept;
  thrust::transform(on, kept, kept + count, keys, CellOf{});
  thrust::sort_by_key(on, keys, keys + count, kept);
  const auto found = thrust::reduce_by_key(on, keys, keys + count, kept, cells, sums).first - cells;
  const unsigned most = thrust::reduce(on, sums, sums + found, 0U, ::cuda::maximum<unsigned>{});
  for (unsigned* array : {kept, keys, cells, sums}) cudaFree(array);
  return most + found;
}

struct HottestCell : CudaProducer {
  DeviceInput<examples::Words> input{this, "words", "The words"};
  Output<unsigned> output{this, "result", "What hottestCell returns"};
  Parameter<bool> merged{this, "merged", true, "Whether to use the merged stream"};

  void produce(Event& event, ScopedContext& gpu) const {
    const auto in = gpu.read(input);
    event.put(output, hottestCell(in.raw().word, in.capacity(),
                                  *merged ? gpu.mergedStream() : gpu.stream()));
  }
};
CONVOY_MODULE(HottestCell, "Thrust with waits");

struct CheckCell : Filter {
  Input<examples::Words> input{this, "words", "The words"};
  Input<unsigned> result{this, "result", "What the GPU has found"};

  bool accept(const Event& event) const {
    if (event.number() % 7 != 0) return true;
    const auto words = event.read(input);
    std::array<unsigned, 64> sums{};
    std::uint64_t seen = 0;
    for (const unsigned word : std::span(words.word, words.size())) {
      const unsigned isKept = word >> 9 & 1;
      sums[word >> 26] += isKept * word;
      seen |= std::uint64_t{isKept} << (word >> 26);
    }
    if (event.read(result) != std::ranges::max(sums) + std::popcount(seen))
      throw Error("the hottest cell is wrong");
    return true;
  }
};
CONVOY_MODULE(CheckCell, "Fails one of every seven events if its hottest cell is wrong");

}  // namespace convoy::bench
#endif
