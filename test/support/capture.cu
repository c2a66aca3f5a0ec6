#include "support/capture.hpp"

namespace convoy::test {

bool duringGlobalCapture([[maybe_unused]] const std::function<void()>& action) {
  bool valid = false;
#ifdef __CUDACC__
  cudaStream_t stream = nullptr;
  cudaGraph_t graph = nullptr;
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  action();
  valid = cudaStreamEndCapture(stream, &graph) == cudaSuccess;
  if (valid) cudaGraphDestroy(graph);
  cudaStreamDestroy(stream);
#endif
  return valid;
}

}  // namespace convoy::test
