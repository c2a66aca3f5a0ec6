/// An experiment's own library. The build compiles it in several ways, each with another STEP_NAME.
#include <cstdint>

namespace convoy::test {

#ifdef RELOCATABLE
__device__ int indexFromAnotherFile();

__global__ void stepAtForeignIndex(const std::uint32_t* in, std::uint32_t* out, int size) {
  if (const int i = indexFromAnotherFile(); i < size) out[i] += in[i] * 7;
}

void stepThroughAnotherFile(const std::uint32_t* in, std::uint32_t* out, int size,
                            cudaStream_t stream) {
  stepAtForeignIndex<<<(size + 63) / 64, 64, 0, stream>>>(in, out, size);
}
#endif

#ifdef OLD_TWIN
extern "C" {
/// Stands for what an earlier version of Convoy has left in a library. It must not be launched.
__global__ void stepInLibrary$merged3() {}
#else
namespace {
#endif
__global__ void stepInLibrary(const std::uint32_t* in, std::uint32_t* out, int size) {
  const auto i = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  if (i < size) out[i] += in[i] * 5 + gridDim.x;
}
}  // namespace

void STEP_NAME(const std::uint32_t* in, std::uint32_t* out, int size, cudaStream_t stream) {
  stepInLibrary<<<(size + 63) / 64, 64, 0, stream>>>(in, out, size);
}

}  // namespace convoy::test
