#pragma once

#include "cuda/streams/step_state.hpp"

namespace convoy::cuda {

/// Keeps the order of an event whose calls are enqueued as they are made. Whenever the event moves
/// from one real stream to another, the second is made to wait for the first.
class RealStreams {
 public:
  explicit RealStreams(StepState& step)
      : step_(step), home_(step.timeline.stream()), latest_(home_) {}

  /// For an event whose libraries may use the legacy stream without a wrapper seeing it. It gets a
  /// stream that CUDA itself orders with that one. The batch's stream must have drained.
  void useBlockingStream() {
    if (step_.blockingStream == nullptr)
      check(cudaStreamCreate(&step_.blockingStream), "cudaStreamCreate");
    home_ = latest_ = step_.blockingStream;
    isUntouched_ = true;
  }
  /// Undoes that. If the blocking stream has not been used, a stalled legacy stream holds up
  /// nothing.
  void useBatchStream() {
    home_ = step_.timeline.stream();
    if (isUntouched_) latest_ = home_;
    moveTo(home_);
  }
  /// What stands in for the event's own stream, and for handles that are made up.
  cudaStream_t home() const { return home_; }

  /// The event's next call is on `stream`, which is returned.
  cudaStream_t moveTo(cudaStream_t stream) {
    isUntouched_ = false;
    // A wait would become a part of the graph.
    if (stream == latest_ || isCapturing()) return stream;
    if (step_.guard == nullptr)
      check(cudaEventCreateWithFlags(&step_.guard, cudaEventDisableTiming), "cudaEventCreate");
    // This fails for a stream of another GPU, which the code then has to order itself.
    const cudaError_t status = cudaEventRecord(step_.guard, std::exchange(latest_, stream));
    release(status == cudaSuccess ? cudaStreamWaitEvent(stream, step_.guard) : status);
    return stream;
  }
  /// Makes the batch's stream wait for all of the event's calls.
  void rejoin() { moveTo(step_.timeline.stream()); }

  bool isCapturing() const { return !captures_.empty(); }
  /// Calls `begin`, which begins a capture on the stream, and returns its status.
  cudaError_t beginCapture(cudaStream_t stream, const auto& begin) {
    step_.timeline.setCapturing(true);
    const cudaError_t status = begin();
    if (status == cudaSuccess) captures_.push_back(stream);
    step_.timeline.setCapturing(isCapturing());
    return status;
  }
  cudaError_t endCapture(cudaStream_t stream, cudaGraph_t* graph) {
    const cudaError_t status = cudaStreamEndCapture(stream, graph);
    std::erase(captures_, stream);
    step_.timeline.setCapturing(isCapturing());
    return status;
  }
  /// Ends the captures that an event has left open.
  void dropCaptures() {
    while (isCapturing()) {
      cudaGraph_t graph = nullptr;
      release(endCapture(captures_.back(), &graph));
      if (graph != nullptr) release(cudaGraphDestroy(graph));
    }
  }

 private:
  StepState& step_;
  cudaStream_t home_, latest_;
  bool isUntouched_ = false;
  std::vector<cudaStream_t> captures_;
};

}  // namespace convoy::cuda
