/// CUDA's streams and events, each tied to its GPU.
#pragma once

#include "plain_kernel.hpp"

namespace convoy::cuda {

class CudaGuard final : public detail::Guard {
 public:
  CudaGuard(int ordinal, bool timed) {
    select(ordinal);
    check(cudaEventCreateWithFlags(&event_, timed ? cudaEventDefault : cudaEventDisableTiming),
          "cudaEventCreate");
  }
  CudaGuard(const CudaGuard&) = delete;
  CudaGuard& operator=(const CudaGuard&) = delete;
  ~CudaGuard() override { release(cudaEventDestroy(event_)); }

  static cudaEvent_t of(Guard& guard) { return static_cast<CudaGuard&>(guard).event_; }

  bool ready() override {
    const RelaxedCapture relaxed;
    const cudaError_t status = cudaEventQuery(event_);
    if (status != cudaErrorNotReady) check(status, "cudaEventQuery");
    return status == cudaSuccess;
  }

  double secondsSince(Guard& earlier) override {
    const RelaxedCapture relaxed;
    float milliseconds = 0;
    check(cudaEventElapsedTime(&milliseconds, of(earlier), event_), "cudaEventElapsedTime");
    return milliseconds / 1e3;
  }

 private:
  cudaEvent_t event_ = nullptr;
};

class CudaStream final : public detail::Stream {
 public:
  /// `sharedBytes` is all that a block can have on this GPU.
  CudaStream(int ordinal, int sharedBytes) : ordinal_(ordinal), sharedBytes_(sharedBytes) {
    select(ordinal);
    check(cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking), "cudaStreamCreate");
  }
  CudaStream(const CudaStream&) = delete;
  CudaStream& operator=(const CudaStream&) = delete;
  ~CudaStream() override { release(cudaStreamDestroy(stream_)); }

  void upload(void* device, const void* pinned, std::size_t bytes) override {
    check(cudaMemcpyAsync(device, pinned, bytes, cudaMemcpyHostToDevice, native()), "an upload");
  }
  void download(void* pinned, const void* device, std::size_t bytes) override {
    check(cudaMemcpyAsync(pinned, device, bytes, cudaMemcpyDeviceToHost, native()), "a download");
  }

  void launch(const detail::Launch& launch) override {
    if (launch.kernel->isPlain()) {
      PlainKernel::launch(launch, native());
      return;
    }
    const void* function = launch.kernel->deviceFunction;
    if (function == nullptr) throw Error("it was launched from a file that nvcc did not compile");
    cudaStream_t stream = native();
    if (launch.grid.sharedBytes > sharedWithoutAsking) allowAllSharedMemory(function);
    detail::ArgumentTable table = launch.table;
    void* argument = &table;
    check(cudaLaunchKernel(function, launch.grid.blocks, launch.grid.threads, &argument,
                           launch.grid.sharedBytes, stream),
          "the launch");
  }

  void record(detail::Guard& guard) override {
    check(cudaEventRecord(CudaGuard::of(guard), native()), "cudaEventRecord");
  }
  void wait(detail::Guard& guard) override {
    check(cudaStreamWaitEvent(native(), CudaGuard::of(guard)), "cudaStreamWaitEvent");
  }
  void synchronize() override {
    const RelaxedCapture relaxed;
    check(cudaStreamSynchronize(stream_), "cudaStreamSynchronize");
  }

  cudaStream_t native() override {
    select(ordinal_);
    return stream_;
  }
  void checkNativeCalls() override {
    check(cudaGetLastError(), "a CUDA call or launch on gpu.stream() or gpu.mergedStream()");
  }
  void forgetNativeError() noexcept override { cudaGetLastError(); }

 private:
  /// CUDA gives 48 KiB, of which the block's collectives take a little.
  static constexpr int sharedWithoutAsking = 40 << 10;

  // Always the same amount, since other threads launch the same function.
  void allowAllSharedMemory(const void* function) const {
    cudaFuncAttributes attributes{};
    check(cudaFuncGetAttributes(&attributes, function), "cudaFuncGetAttributes");
    const int most = sharedBytes_ - static_cast<int>(attributes.sharedSizeBytes);
    if (attributes.maxDynamicSharedSizeBytes == most) return;
    check(cudaFuncSetAttribute(function, cudaFuncAttributeMaxDynamicSharedMemorySize, most),
          "cudaFuncSetAttribute");
  }

  int ordinal_;
  int sharedBytes_;
  cudaStream_t stream_ = nullptr;
};

}  // namespace convoy::cuda
