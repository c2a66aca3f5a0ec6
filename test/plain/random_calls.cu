/// A seeded sequence of the runtime's calls, which is right on real streams. It knows nothing of
/// Convoy, and is built both with the wrappers and without.
#include <algorithm>
#include <array>
#include <cstdint>
#include <random>
#include <stdexcept>
#include <vector>

namespace convoy::test {

namespace {

using RandomWord = std::uint32_t;
constexpr int bufferWords = 512;

void require(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorName(status));
}

__global__ void mixInto(RandomWord* to, int size, const RandomWord* from, int known,
                        unsigned salt) {
  for (auto i = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x); i < size;
       i += static_cast<int>(gridDim.x * blockDim.x))
    to[i] = to[i] * 31 + from[i % known] + salt + blockIdx.x;
}

class RandomCalls {
 public:
  RandomCalls(unsigned seed, cudaStream_t stream)
      : random_(seed), streams_{stream, nullptr, cudaStreamPerThread}, stream_(stream) {
    require(cudaStreamCreate(&streams_[3]));
    require(cudaStreamCreateWithFlags(&streams_[4], cudaStreamNonBlocking));
    require(cudaEventCreateWithFlags(&event_, cudaEventDisableTiming));
    for (Buffer& buffer : buffers_) allocate(buffer);
  }

  void run(const RandomWord* in, RandomWord* out, int size) {
    launch(buffers_[0].words, bufferWords, in, size);
    for (int step = 20 + below(30); step > 0; --step) makeCall();
    for (const Buffer& buffer : buffers_) launch(out, size, buffer.words, bufferWords);
    for (const Buffer& buffer : buffers_) release(buffer);
    moveTo(streams_[0]);
    require(cudaEventDestroy(event_));
    require(cudaStreamDestroy(streams_[3]));
    require(cudaStreamDestroy(streams_[4]));
  }

 private:
  enum class Kind : std::uint8_t { Device, Ordered, Pinned };
  struct Buffer {
    Kind kind;
    RandomWord* words;
  };
  static constexpr std::size_t bytes = bufferWords * sizeof(RandomWord);

  int below(std::size_t limit) { return static_cast<int>(random_() % limit); }

  void makeCall() {
    const int index = below(buffers_.size()), other = (index + 1 + below(3)) % 4;
    Buffer &to = buffers_[index], &from = buffers_[other];
    const std::size_t start = below(bytes), count = below(bytes - start);
    const std::size_t width = 1 + below(40), pitch = width + below(20), rows = 1 + below(30);
    char* target = reinterpret_cast<char*>(to.words);
    switch (below(12)) {
      case 0: require(cudaMemsetAsync(target + start, below(256), count, stream_)); break;
      case 1: require(cudaMemset2DAsync(target, pitch, below(256), width, rows, stream_)); break;
      case 2:
        require(cudaMemcpyAsync(target + start, from.words, count, cudaMemcpyDefault, stream_));
        break;
      case 3:
        require(cudaMemcpy2DAsync(target, pitch, from.words, 64, width, rows, cudaMemcpyDefault,
                                  stream_));
        break;
      case 4: passThroughHost(to, from); break;
      case 5: readPinned(to); break;
      case 6: moveTo(streams_[below(streams_.size())]); break;
      case 7:
        release(to);
        allocate(to);
        launch(to.words, bufferWords, from.words, bufferWords);
        break;
      default: launch(to.words, bufferWords, from.words, bufferWords);
    }
  }

  void launch(RandomWord* to, int count, const RandomWord* from, int known) {
    const int blocks = below(8) == 0 ? 300 : 1 + below(4), threads = 32 << below(2);
    mixInto<<<blocks, threads, 0, stream_>>>(to, count, from, known, random_());
    require(cudaGetLastError());
  }

  void allocate(Buffer& buffer) {
    buffer.kind = static_cast<Kind>(below(3));
    require(buffer.kind == Kind::Device    ? cudaMalloc(&buffer.words, bytes)
            : buffer.kind == Kind::Ordered ? cudaMallocAsync(&buffer.words, bytes, stream_)
                                           : cudaMallocHost(&buffer.words, bytes));
    require(cudaMemsetAsync(buffer.words, below(256), bytes, stream_));
  }
  void release(const Buffer& buffer) {
    require(buffer.kind == Kind::Device    ? cudaFree(buffer.words)
            : buffer.kind == Kind::Ordered ? cudaFreeAsync(buffer.words, stream_)
                                           : cudaFreeHost(buffer.words));
  }

  void moveTo(cudaStream_t stream) {
    require(cudaEventRecord(event_, stream_));
    require(cudaStreamWaitEvent(stream_ = stream, event_));
  }

  /// What arrives decides the later calls.
  void passThroughHost(const Buffer& to, const Buffer& from) {
    std::vector<RandomWord> words(bufferWords);
    if (below(2) == 0) {
      moveTo(nullptr);
      require(cudaMemcpy(words.data(), from.words, bytes, cudaMemcpyDefault));
    } else {
      require(cudaMemcpyAsync(words.data(), from.words, bytes, cudaMemcpyDefault, stream_));
      wait();
    }
    random_.discard(words[below(bufferWords)] % 3);
    words = {words.rbegin(), words.rend()};
    require(cudaMemcpyAsync(to.words, words.data(), bytes, cudaMemcpyDefault, stream_));
    if (to.kind == Kind::Pinned) wait();
    words.assign(bufferWords, 0);
  }

  void readPinned(const Buffer& buffer) {
    if (buffer.kind != Kind::Pinned) return;
    const auto swapHalves = [](void* memory) {
      auto* words = static_cast<RandomWord*>(memory);
      std::rotate(words, words + bufferWords / 2, words + bufferWords);
    };
    if (below(2) == 0) require(cudaLaunchHostFunc(stream_, swapHalves, buffer.words));
    wait();
    random_.discard(++buffer.words[below(bufferWords)] % 3);
  }

  void wait() {
    const int way = below(5);
    if (way < 2) require(cudaEventRecord(event_, stream_));
    cudaError_t status = cudaErrorNotReady;
    while (status == cudaErrorNotReady) {
      status = way == 0   ? cudaEventSynchronize(event_)
               : way == 1 ? cudaEventQuery(event_)
               : way == 2 ? cudaStreamSynchronize(stream_)
               : way == 3 ? cudaStreamQuery(stream_)
                          : cudaDeviceSynchronize();
    }
    require(status);
  }

  std::mt19937 random_;
  std::array<cudaStream_t, 5> streams_;
  cudaStream_t stream_;
  cudaEvent_t event_ = nullptr;
  std::array<Buffer, 4> buffers_{};
};

}  // namespace

void makeRandomCalls(const RandomWord* in, RandomWord* out, int size, unsigned seed,
                     cudaStream_t stream) {
  RandomCalls(seed, stream).run(in, out, size);
}

}  // namespace convoy::test
