#include <cstdlib>
#include <nvtx3/nvToolsExt.h>

#include <convoy/producer.hpp>

#include "memory.hpp"
#include "merged_stream.hpp"
#include "stream.hpp"

namespace convoy::cuda {

namespace {

using detail::Space;

class CudaDevice final : public detail::Device {
 public:
  CudaDevice(int ordinal, int cards) : ordinal_(ordinal) {
    const RelaxedCapture relaxed;
    select(ordinal);
    const cudaDeviceProp& card = card_;
    check(cudaGetDeviceProperties(&card_, ordinal), "cudaGetDeviceProperties");
    sharedBytes_ = static_cast<int>(card.sharedMemPerBlockOptin);
    registers_ = card.hostRegisterSupported != 0 && card.canUseHostPointerForRegisteredMem != 0;
    constexpr int forCollectives = 2 << 10;
    traits_ = {.kind = "cuda",
               .name = card.name,
               .maxSharedBytes = sharedBytes_ - forCollectives,
               .ordinal = ordinal,
               .visibleCards = cards,
               .kernels = detail::ownKernels()};
    std::size_t total = 0;
    check(cudaMemGetInfo(&traits_.freeBytes, &total), "cudaMemGetInfo");

    cudaFuncAttributes attributes{};
    const std::string loading = "loading kernels on the " + traits_.name +
                                ", which needs a build with CMAKE_CUDA_ARCHITECTURES=" +
                                std::to_string(10 * card.major + card.minor) + ",";
    check(cudaFuncGetAttributes(&attributes, traits_.kernels.copyRow->deviceFunction),
          loading.c_str());
  }

  const detail::DeviceTraits& traits() const override { return traits_; }

  void* allocate(Space space, std::size_t bytes) override {
    const RelaxedCapture relaxed;
    select(ordinal_);
    if (space == Space::Pinned && registers_) return allocateRegistered(bytes);
    void* memory = nullptr;
    const cudaError_t status =
        space == Space::Device
            ? cudaMalloc(&memory, bytes)
            : cudaHostAlloc(&memory, bytes, cudaHostAllocPortable | cudaHostAllocMapped);
    return succeeded(status) ? memory : nullptr;
  }

  void free(Space space, void* memory) noexcept override {
    const RelaxedCapture relaxed;
    release(cudaSetDevice(ordinal_));
    if (space == Space::Pinned && registers_) {
      freeRegistered(memory);
    } else {
      release(space == Space::Device ? cudaFree(memory) : cudaFreeHost(memory));
    }
  }

  void poison(void* memory, std::size_t bytes) override {
    CudaStream stream(ordinal_, sharedBytes_);
    check(cudaMemsetAsync(memory, detail::poisonByte, bytes, stream.native()), "cudaMemsetAsync");
    stream.synchronize();
  }

  std::unique_ptr<detail::Stream> makeStream() override {
    return std::make_unique<CudaStream>(ordinal_, sharedBytes_);
  }
  std::unique_ptr<detail::Guard> makeGuard(bool timed) override {
    return std::make_unique<CudaGuard>(ordinal_, timed);
  }
  std::unique_ptr<detail::MergedStream> makeMergedStream() override {
    return std::make_unique<CudaMergedStream>(
        ordinal_, card_, detail::kernelInfo<writeBytes, detail::OneArgument<ByteRange>>());
  }

  void beginRange(const char* name) override { nvtxRangePushA(name); }
  void endRange() override { nvtxRangePop(); }

 private:
  int ordinal_;
  cudaDeviceProp card_{};
  int sharedBytes_ = 0;
  bool registers_ = false;  ///< Whether kernels can reach registered memory at the host's address.
  detail::DeviceTraits traits_;
};

int countCards() {
  // With the default of 8 hardware queues, streams would wait for each other's kernels.
  setenv("CUDA_DEVICE_MAX_CONNECTIONS", "32", 0);
  int cards = 0;
  const cudaError_t status = cudaGetDeviceCount(&cards);
  release(status);
  if (status == cudaErrorInsufficientDriver)
    throw Error("there is no NVIDIA driver, or it is too old for this CUDA");
  if (status == cudaErrorNoDevice) throw Error("there is no CUDA card");
  check(status, "looking for CUDA cards");
  return cards;
}

std::unique_ptr<detail::Device> openCard(int ordinal) {
  const int cards = countCards();
  if (ordinal >= cards) {
    throw Error("there is no card " + std::to_string(ordinal) + "; the cards are numbered 0 to " +
                std::to_string(cards - 1));
  }
  return std::make_unique<CudaDevice>(ordinal, cards);
}

[[maybe_unused]] const detail::DeviceType& registered =
    detail::thisPlugin().devices.emplace_back(detail::DeviceType{"cuda", countCards, openCard});

}  // namespace

}  // namespace convoy::cuda
