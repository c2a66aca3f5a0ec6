#pragma once

#include "calls.hpp"

namespace convoy::cuda {

/// A stream on which nothing runs, and which tells whether anything was asked of it. It is
/// capturing a graph for as long as it lives: work leaves a node in the graph, and a wait spoils
/// the capture.
class DecoyStream {
 public:
  enum class Use : std::uint8_t { None, Work, Wait };

  explicit DecoyStream(int ordinal) {
    select(ordinal);
    check(cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking), "cudaStreamCreate");
    // In this mode, other calls of this thread and of the others are allowed meanwhile.
    check(cudaStreamBeginCapture(stream_, cudaStreamCaptureModeRelaxed), "cudaStreamBeginCapture");
  }
  DecoyStream(const DecoyStream&) = delete;
  DecoyStream& operator=(const DecoyStream&) = delete;
  ~DecoyStream() {
    cudaGraph_t graph = nullptr;
    release(cudaStreamEndCapture(stream_, &graph));
    if (graph != nullptr) release(cudaGraphDestroy(graph));
    release(cudaStreamDestroy(stream_));
  }

  cudaStream_t get() const { return stream_; }

  Use use() const {
    cudaStreamCaptureStatus status{};
    cudaGraph_t graph = nullptr;
    check(cudaStreamGetCaptureInfo(stream_, &status, nullptr, &graph), "cudaStreamGetCaptureInfo");
    if (status != cudaStreamCaptureStatusActive) return Use::Wait;
    std::size_t nodes = 0;
    check(cudaGraphGetNodes(graph, nullptr, &nodes), "cudaGraphGetNodes");
    return nodes > 0 ? Use::Work : Use::None;
  }

 private:
  cudaStream_t stream_ = nullptr;
};

}  // namespace convoy::cuda
