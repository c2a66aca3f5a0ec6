#include <convoy/producer.hpp>

#include "words.hpp"

namespace convoy::examples {

__global__ void stepWords(Words::ConstView in, Words::View out, std::uint32_t addend) {
  const auto i = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  if (i < in.size()) out.word[i] = step(in.word[i], addend);
}

struct RawMultiplyAdd : CudaProducer {
  DeviceInput<Words> input{this, "words", "The words"};
  DeviceOutput<Words> output{this, "words", "word * 1664525 + addend"};
  Parameter<std::uint32_t> addend{this, "addend", 1, "What is added"};

  void produce(Event& /*event*/, ScopedContext& gpu) const { enqueue(gpu, gpu.stream()); }

  void enqueue(ScopedContext& gpu, cudaStream_t stream) const {
    const auto in = gpu.read(input);
    const auto out = gpu.create(output, in.size());
    const int blocks = (in.capacity() + 255) / 256;
    if (blocks > 0) stepWords<<<blocks, 256, 0, stream>>>(in.raw(), out.raw(), *addend);
  }
};
CONVOY_MODULE(RawMultiplyAdd, "Example: MultiplyAdd as a plain CUDA launch, which is not merged");

struct PlainMultiplyAdd : RawMultiplyAdd {
  void produce(Event& /*event*/, ScopedContext& gpu) const { enqueue(gpu, gpu.mergedStream()); }
};
CONVOY_MODULE(PlainMultiplyAdd, "Example: the same plain CUDA launch, merged over the batch");

}  // namespace convoy::examples
