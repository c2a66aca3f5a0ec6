#include "support/capture.hpp"

namespace convoy::test {

bool duringGlobalCapture([[maybe_unused]] const std::function<void()>& action) {
#ifdef __CUDACC__
  cudaStream_t stream = nullptr;
  cudaGraph_t graph = nullptr;
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  action();
  const bool valid = cudaStreamEndCapture(stream, &graph) == cudaSuccess;
  if (valid) cudaGraphDestroy(graph);
  cudaStreamDestroy(stream);
  return valid;
#else
  return false;
#endif
}

}  // namespace convoy::test
