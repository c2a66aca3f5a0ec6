/// Plain CUDA whose grid has a given size, to see how much of the GPU an event must leave idle for
/// merging to pay.
#include <convoy/producer.hpp>

#include "examples/words.hpp"

#ifdef __CUDACC__
namespace convoy::bench {

using examples::Words;

/// Each of the first `busy` blocks makes a histogram of all words, and then steps its share of
/// them.
__global__ void countAndStep(Words::ConstView in, Words::View out, std::uint32_t addend, int busy) {
  __shared__ int counts[256];  // NOLINT(*-c-arrays)
  if (static_cast<int>(blockIdx.x) >= busy) return;
  const auto thread = static_cast<int>(threadIdx.x);
  counts[thread] = 0;
  __syncthreads();
  for (int i = thread; i < in.size(); i += 256) ::atomicAdd(&counts[in.word[i] % 256], 1);
  __syncthreads();
  for (int i = static_cast<int>(blockIdx.x) * 256 + thread; i < in.size(); i += busy * 256)
    out.word[i] = counts[in.word[i] % 256] > 0 ? examples::step(in.word[i], addend) : 0;
}

struct GridWork : CudaProducer {
  DeviceInput<Words> input{this, "words", "The words"};
  DeviceOutput<Words> output{this, "words", "As MultiplyAdd makes them"};
  Parameter<std::uint32_t> addend{this, "addend", 1, "What is added"};
  Parameter<int> blocks{this, "blocks", 1, "Blocks an event"};
  Parameter<int> busy{this, "busy", 1, "Those of them that have work"};
  Parameter<bool> merged{this, "merged", true, "Whether to use the merged stream"};

  void produce(Event& /*event*/, ScopedContext& gpu) const {
    const auto in = gpu.read(input);
    countAndStep<<<*blocks, 256, 0, *merged ? gpu.mergedStream() : gpu.stream()>>>(
        in.raw(), gpu.create(output, in.size()).raw(), *addend, *busy);
    if (cudaGetLastError() != cudaSuccess) throw Error("the launch failed");
  }
};
CONVOY_MODULE(GridWork, "MultiplyAdd in a grid of a given size");

}  // namespace convoy::bench
#endif
