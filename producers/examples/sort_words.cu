#include <cub/device/device_radix_sort.cuh>

#include <convoy/producer.hpp>

#include "words.hpp"

namespace convoy::examples {

/// Rows beyond the table's size, which only the device knows, sort to the end.
CONVOY_KERNEL void padKeys(int i, Words::ConstView in, std::uint32_t* keys) {
  keys[i] = i < in.size() ? in.word[i] : UINT32_MAX;
}

CONVOY_KERNEL void copyKeys(int i, const std::uint32_t* keys, Words::View out) {
  out.word[i] = keys[i];
}

struct SortWords : CudaProducer {
  DeviceInput<Words> input{this, "words", "The words"};
  DeviceOutput<Words> output{this, "words", "The words in rising order"};

  void produce(Event& /*event*/, ScopedContext& gpu) const {
    const auto in = gpu.read(input);
    const auto keys = gpu.scratch<std::uint32_t>(in.capacity());
    const auto sorted = gpu.scratch<std::uint32_t>(in.capacity());
    gpu.forEach<padKeys>(in.capacity(), in, keys);

    std::size_t bytes = 0;
    const auto sort = [&](void* workspace) {
      const cudaError_t status = cub::DeviceRadixSort::SortKeys(
          workspace, bytes, keys.raw(), sorted.raw(), keys.size(), 0, 32, gpu.mergedStream());
      if (status != cudaSuccess) throw Error(cudaGetErrorString(status));
    };
    sort(nullptr);  // Only sets `bytes`.
    sort(gpu.scratch<std::byte>(static_cast<std::int64_t>(bytes)).raw());

    gpu.forEach<copyKeys>(in.size(), sorted, gpu.create(output, in.size()));
  }
};
CONVOY_MODULE(SortWords, "Example: a CUB algorithm between two of Convoy's launches");

}  // namespace convoy::examples
