#include "stream_mark.hpp"

#ifdef __CUDACC__
#include "cuda/status.hpp"
#endif

namespace convoy::python {

#ifdef __CUDACC__

class CudaMark final : public StreamMark {
 public:
  CudaMark() {
    cuda::check(cudaGetDevice(&gpu_), "cudaGetDevice");
    cuda::check(cudaEventCreateWithFlags(&event_, cudaEventDisableTiming), "cudaEventCreate");
  }
  CudaMark(const CudaMark&) = delete;
  CudaMark& operator=(const CudaMark&) = delete;
  ~CudaMark() override { cuda::release(cudaEventDestroy(event_)); }

  void record(cudaStream_t stream) {
    cuda::check(cudaEventRecord(event_, stream), "cudaEventRecord");
  }
  void precede(cudaStream_t stream) const override {
    cuda::check(cudaStreamWaitEvent(stream, event_), "cudaStreamWaitEvent");
  }
  bool isReached() const override {
    const cuda::RelaxedCapture relaxed;
    const cudaError_t status = cudaEventQuery(event_);
    if (status != cudaErrorNotReady) cuda::check(status, "cudaEventQuery");
    return status == cudaSuccess;
  }
  int gpu() const override { return gpu_; }

 private:
  cudaEvent_t event_ = nullptr;
  int gpu_ = 0;
};

std::shared_ptr<const StreamMark> markStream(CUstream_st* stream) {
  if (stream == nullptr) return nullptr;
  const auto mark = std::make_shared<CudaMark>();
  mark->record(stream);
  return mark;
}

#else

// Without CUDA, no device has a stream to give.
std::shared_ptr<const StreamMark> markStream(CUstream_st* /*stream*/) { return nullptr; }

#endif

}  // namespace convoy::python
