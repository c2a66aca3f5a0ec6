#pragma once

#include <unordered_map>

#include "cuda/plain_kernel.hpp"
#include "cuda/streams/handles.hpp"
#include "cuda/streams/module_libraries.hpp"

namespace convoy::cuda {

class EventStream;

/// What the events of one module in one slot share. Only the event that is running uses it.
struct StepState {
  StepState(detail::BatchStream& batch, GpuKernels& gpu, const ModuleLibraries& libraries,
            bool merges)
      : batch(batch), gpu(gpu), libraries(libraries), merges(merges) {}
  StepState(const StepState&) = delete;
  StepState& operator=(const StepState&) = delete;
  ~StepState() {
    timeline.release();
    if (blockingStream != nullptr) release(cudaStreamDestroy(blockingStream));
    if (guard != nullptr) release(cudaEventDestroy(guard));
  }

  PlainKernel& kernelFor(const LaunchKind& kind, const WrappedLibrary& library) {
    if (lastKernel_ != nullptr && lastKernel_->kind() == kind) return *lastKernel_;
    PlainKernel*& known = kernels_[kind];
    if (known == nullptr) {
      // To load a kernel can take so long that it would look like a stall.
      const std::scoped_lock lock(timeline);
      known = &gpu.find(kind, library);
    }
    return *(lastKernel_ = known);
  }

  detail::BatchStream& batch;
  GpuKernels& gpu;
  const ModuleLibraries& libraries;
  const bool merges;

  detail::DeviceScope* scope = nullptr;  ///< What the module's contexts work through.
  EventStream** running = nullptr;       ///< `EventStream::running` on the thread of this round.
  EventStream* current = nullptr;        ///< The event that is running.
  Timeline& timeline = Timeline::acquire();
  OwnHandles ownHandles{timeline, gpu.ordinal};
  HandleStock handles;
  std::vector<Heap::Piece> freed;  ///< By events that have ended, whose calls may not have run.

  /// The targets of the fills and copies of one epoch, each with its event.
  std::unordered_map<const void*, std::uint64_t> writers;
  std::uint64_t epochOfWriters = 0;

  bool hasTakenStream = false;   ///< Some event has called `gpu.stream()`.
  bool hasClearedError = false;  ///< The one that other modules may have left on this thread.
  // `RealStreams` makes these two on first need.
  cudaStream_t blockingStream = nullptr;
  cudaEvent_t guard = nullptr;

 private:
  std::unordered_map<LaunchKind, PlainKernel*, LaunchKind::Hash> kernels_;
  PlainKernel* lastKernel_ = nullptr;
};

}  // namespace convoy::cuda
