#include <cstdlib>
#include <nvtx3/nvToolsExt.h>
#include <unistd.h>

#include <convoy/producer.hpp>

#include "cuda/byte_kernels.hpp"
#include "cuda/calls/handlers.hpp"
#include "cuda/streams/lifetimes.hpp"
#include "cuda/streams/memory_locator.hpp"
#include "cuda/streams/module_streams.hpp"
#include "memory.hpp"
#include "stream.hpp"

namespace convoy::cuda {

namespace {

using detail::Space;

/// Makes a twin skip the events that have failed. A twin does not read the mask itself, since its
/// blocks could then disagree, and one might wait for another that has left.
__global__ void skipMasked(detail::ArgumentTable table, std::size_t entryBytes) {
  const std::size_t index = blockIdx.x * blockDim.x + threadIdx.x;
  if (index >= static_cast<std::size_t>(table.count)) return;
  auto* entries = static_cast<std::byte*>(const_cast<void*>(table.entries));
  auto& header = *reinterpret_cast<detail::EntryHeader*>(entries + index * entryBytes);
  if (isMasked(table, header)) header.extent = 0;
}

class CudaDevice final : public detail::Device {
 public:
  CudaDevice(int ordinal, int gpus)
      : ordinal_(ordinal),
        kernels_(ordinal, gpu_, detail::kernelInfo<writeBytes, detail::OneArgument<ByteRange>>(),
                 reinterpret_cast<const void*>(&skipMasked)) {
    const RelaxedCapture relaxed;
    select(ordinal);
    const cudaDeviceProp& gpu = gpu_;
    check(cudaGetDeviceProperties(&gpu_, ordinal), "cudaGetDeviceProperties");
    sharedBytes_ = static_cast<int>(gpu.sharedMemPerBlockOptin);
    registers_ = gpu.hostRegisterSupported != 0 && gpu.canUseHostPointerForRegisteredMem != 0;
    constexpr int forCollectives = 2 << 10;
    traits_ = {.kind = "cuda",
               .name = gpu.name,
               .maxSharedBytes = sharedBytes_ - forCollectives,
               .ordinal = ordinal,
               .visibleGpus = gpus,
               .kernels = detail::ownKernels()};
    std::size_t total = 0;
    check(cudaMemGetInfo(&traits_.freeBytes, &total), "cudaMemGetInfo");

    cudaFuncAttributes attributes{};
    const std::string loading = "loading kernels on the " + traits_.name +
                                ", which needs a build with CMAKE_CUDA_ARCHITECTURES=" +
                                std::to_string(10 * gpu.major + gpu.minor) + ",";
    check(cudaFuncGetAttributes(&attributes, std::get<0>(traits_.kernels).info->deviceFunction),
          loading.c_str());
  }

  const detail::DeviceTraits& traits() const override { return traits_; }

  void* allocate(Space space, std::size_t bytes) override {
    const RelaxedCapture relaxed;
    select(ordinal_);
    const auto noted = onExit([] { noteAllocation(); });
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
    noteRelease();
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
  std::unique_ptr<detail::EventStreams> makeEventStreams(detail::BatchStream& batch,
                                                         const detail::ModuleType& type,
                                                         bool merges) override {
    return makeModuleStreams(batch, kernels_, type, merges);
  }
  void runToCompletion(const detail::Callback<void()>& hook) override {
    if (enqueuesWork(hook)) check(cudaDeviceSynchronize(), "the work that it has enqueued");
  }

  void beginRange(const char* name) override { nvtxRangePushA(name); }
  void endRange() override { nvtxRangePop(); }

 private:
  int ordinal_;
  cudaDeviceProp gpu_{};
  GpuKernels kernels_;
  int sharedBytes_ = 0;
  bool registers_ = false;  ///< Whether kernels can reach registered memory at the host's address.
  detail::DeviceTraits traits_;
};

constexpr const char* forkedCause =
    "CUDA was started before this process was forked, and cannot be used in it; start workers with "
    "the method 'spawn', or set device = \"cpu\"";

/// The process in which CUDA has found GPUs.
struct alignas(8) Started {
  pid_t process = 0;
  int gpus = 0;
};
std::atomic<Started>& started() {
  static std::atomic<Started> started;
  return started;
}

int countGpus() {
  if (const Started known = started(); known.gpus > 0) return known.gpus;
  // With the default of 8 hardware queues, streams would wait for each other's kernels.
  setenv("CUDA_DEVICE_MAX_CONNECTIONS", "32", 0);
  int gpus = 0;
  const cudaError_t status = cudaGetDeviceCount(&gpus);
  release(status);
  if (status == cudaErrorInsufficientDriver)
    throw Error("there is no NVIDIA driver, or it is too old for this CUDA");
  if (status == cudaErrorNoDevice) throw Error("CUDA finds no GPU");
  if (status == cudaErrorInitializationError) throw Error(forkedCause);
  check(status, "looking for GPUs");
  started() = {getpid(), gpus};
  return gpus;
}

std::unique_ptr<detail::Device> openGpu(int ordinal) {
  const int gpus = countGpus();
  if (started().load().process != getpid()) throw Error(forkedCause);
  if (ordinal >= gpus) {
    throw Error("there is no GPU " + std::to_string(ordinal) + "; the GPUs are numbered 0 to " +
                std::to_string(gpus - 1));
  }
  return std::make_unique<CudaDevice>(ordinal, gpus);
}

[[gnu::constructor]] void offerCuda() {
  detail::thisPlugin().devices.push_back({"cuda", countGpus, openGpu});
  installHandlers();
}

}  // namespace

}  // namespace convoy::cuda
