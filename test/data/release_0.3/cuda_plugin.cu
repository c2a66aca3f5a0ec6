/// Plain CUDA as the manual of release 0.3 describes it. Like the other files here, it never
/// changes.
#include <convoy/producer.hpp>

#ifdef __CUDACC__

namespace release03::plain {

CONVOY_TABLE(Pixels, (int, adc));
CONVOY_TABLE(Shares, (float, share));
CONVOY_TABLE(Levels, (float, level));

__global__ void sumCharge(const int* adc, int size, int* total) {
  for (unsigned i = blockIdx.x * blockDim.x + threadIdx.x; i < size; i += gridDim.x * blockDim.x)
    atomicAdd(total, adc[i]);
}

__global__ void divideCharge(const int* adc, int size, const int* total, float* shares) {
  for (unsigned i = blockIdx.x * blockDim.x + threadIdx.x; i < size; i += gridDim.x * blockDim.x)
    shares[i] = static_cast<float>(adc[i]) / static_cast<float>(*total);
}

/// The blocks are so small that the events of one batch have grids of different sizes.
void findShares(const int* adc, int size, int* total, float* shares, cudaStream_t stream) {
  const int blocks = size / 2 + 1;
  cudaMemsetAsync(total, 0, sizeof(int), stream);
  sumCharge<<<blocks, 2, 0, stream>>>(adc, size, total);
  divideCharge<<<blocks, 2, 0, stream>>>(adc, size, total, shares);
}

struct ChargeShares : convoy::CudaProducer {
  DeviceInput<Pixels> input{this, "pixels", "The pixels that were hit"};
  DeviceOutput<Shares> output{this, "shares", "Each pixel's share of the event's charge"};

  convoy::Task produce(convoy::Event& /*event*/, convoy::ScopedContext& gpu) const {
    const auto pixels = gpu.read(input);
    const int size = co_await gpu.fetch(pixels.size());

    const auto total = gpu.scratch<int>(1);
    const auto shares = gpu.create(output, size);
    findShares(pixels.raw().adc, size, total.raw(), shares.raw().share, gpu.mergedStream());
  }
};
CONVOY_MODULE(ChargeShares, "Divides each pixel's charge by that of its event");

__global__ void addPedestals(const float* shares, const float* pedestals, int size, float* levels) {
  for (unsigned i = threadIdx.x; i < size; i += blockDim.x) levels[i] = shares[i] + pedestals[i];
}

struct AddPedestals : convoy::CudaProducer {
  DeviceInput<Shares> input{this, "shares", "Each pixel's share"};
  DeviceOutput<Levels> output{this, "levels", "The share, the event's number and the pixel's row"};
  SlotState<std::vector<float>> workspace{this};

  void produce(convoy::Event& event, convoy::ScopedContext& gpu) const {
    const auto shares = gpu.read(input);
    const int size = shares.capacity();  // No kernel has chosen the size.
    const auto pedestals = gpu.scratch<float>(size);
    const auto levels = gpu.create(output, size);

    std::vector<float>& onHost = event.state(workspace);
    onHost.resize(size);
    for (int i = 0; i < size; ++i) onHost[i] = static_cast<float>(10 * event.number() + i);

    // On a real stream, a copy has read pageable memory when it returns, so the next event may
    // overwrite the workspace.
    cudaStream_t stream = gpu.stream();
    cudaMemcpyAsync(pedestals.raw(), onHost.data(), size * sizeof(float), cudaMemcpyHostToDevice,
                    stream);
    addPedestals<<<1, 32, 0, stream>>>(shares.raw().share, pedestals.raw(), size,
                                       levels.raw().level);
  }
};
CONVOY_MODULE(AddPedestals, "Adds numbers from the host to the shares");

}  // namespace release03::plain

#endif
