/// Plain CUDA code of many kinds. Each case turns an event's words into as many others.
#pragma once

#include <cuda_runtime_api.h>
#include <functional>
#include <map>

#include <convoy/context.hpp>

namespace convoy::test {

using Word = std::uint32_t;

struct Call {
  ScopedContext& gpu;
  cudaStream_t stream;
  const Word* in;
  Word* out;  ///< Zeros at first.
  int size;   ///< At least 1.
  int number;

  int blocksOf(int threads) const { return (size + threads - 1) / threads; }
  template <class T = Word>
  T* scratch(std::size_t count) const {
    return gpu.scratch<T>(static_cast<std::int64_t>(count)).raw();
  }
};

using Cases = std::map<std::string, std::function<void(const Call&)>>;
Cases kernelCases();
Cases algorithmCases();
/// Sets the variables that `kernelCases` read.
void setVariables(Word factor);

inline void must(cudaError_t status) {
  if (status != cudaSuccess) throw Error(cudaGetErrorName(status));
}

// Each is in a library of its own, which knows nothing of Convoy.
void stepInSharedLibrary(const Word* in, Word* out, int size, cudaStream_t stream);
void stepInUnpreparedArchive(const Word* in, Word* out, int size, cudaStream_t stream);
void stepInUnpreparedLibrary(const Word* in, Word* out, int size, cudaStream_t stream);
void stepInRelocatableCode(const Word* in, Word* out, int size, cudaStream_t stream);
void stepThroughAnotherFile(const Word* in, Word* out, int size, cudaStream_t stream);

}  // namespace convoy::test
