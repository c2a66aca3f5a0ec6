/// Plain CUDA code of many kinds. Each case turns an event's words into as many others.
#pragma once

#include <cuda_runtime_api.h>
#include <functional>
#include <map>
#include <memory>

#include <convoy/context.hpp>
#include <convoy/ports.hpp>

namespace convoy::test {

using Word = std::uint32_t;

inline void must(cudaError_t status) {
  if (status != cudaSuccess) throw Error(cudaGetErrorName(status));
}

/// What a case keeps in its `SlotState`.
struct Workspace {
  Workspace() = default;
  Workspace(const Workspace&) = delete;
  Workspace& operator=(const Workspace&) = delete;
  ~Workspace() { cudaFree(memory); }

  Word* memory = nullptr;
  std::size_t bytes = 0;
};

struct Call {
  ScopedContext& gpu;
  cudaStream_t stream;
  const Word* in;
  Word* out;  ///< Zeros at first.
  int size;   ///< At least 1.
  int number;
  std::function<Workspace&()> state;
  std::shared_ptr<void>* product;  ///< It is destroyed with the event's products.

  std::size_t bytes() const { return size * sizeof(Word); }
  int blocksOf(int threads) const { return (size + threads - 1) / threads; }
  template <class T = Word>
  T* scratch(std::size_t count) const {
    return gpu.scratch<T>(static_cast<std::int64_t>(count)).raw();
  }
};

using Cases = std::map<std::string, std::function<void(const Call&)>>;
/// Those of this plugin. Each file adds its own while the plugin loads.
Cases& knownCases();
/// What they need done in `beginJob`, if anything.
std::function<void(Word factor)>& preparation();

inline bool addCases(Cases cases, void (*prepare)(Word factor) = nullptr) {
  knownCases().merge(cases);
  if (prepare != nullptr) preparation() = prepare;
  return true;
}

// A *habit* is a case that has to leave `3 * word + number` for each word. These are its two
// halves.
void triple(const Call& c, const Word* from, Word* to, cudaStream_t stream);
void addNumber(const Call& c, const Word* from, Word* to, cudaStream_t stream);
inline void tripleInto(const Call& c, Word* to) { triple(c, c.in, to, c.stream); }
inline void answerFrom(const Call& c, const Word* from) { addNumber(c, from, c.out, c.stream); }

template <class T = Word>
T* deviceMemory(std::size_t bytes) {
  void* memory = nullptr;
  must(cudaMalloc(&memory, bytes));
  return static_cast<T*>(memory);
}
template <class T = Word>
T* pinnedMemory(std::size_t bytes) {
  void* memory = nullptr;
  must(cudaMallocHost(&memory, bytes));
  return static_cast<T*>(memory);
}

inline auto inLibrary(void (*step)(const Word*, Word*, int, cudaStream_t)) {
  return [=](const Call& c) { step(c.in, c.out, c.size, c.stream); };
}

// Each is in a library of its own, which knows nothing of Convoy.
void stepInSharedLibrary(const Word* in, Word* out, int size, cudaStream_t stream);
void stepInUnpreparedArchive(const Word* in, Word* out, int size, cudaStream_t stream);
void stepInUnpreparedLibrary(const Word* in, Word* out, int size, cudaStream_t stream);
void stepInRelocatableCode(const Word* in, Word* out, int size, cudaStream_t stream);
void stepThroughAnotherFile(const Word* in, Word* out, int size, cudaStream_t stream);
/// Makes a sequence of calls that depends only on the seed and on what the calls give.
void makeRandomCalls(const Word* in, Word* out, int size, unsigned seed, cudaStream_t stream);

}  // namespace convoy::test
