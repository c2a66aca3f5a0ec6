#include <algorithm>
#include <atomic>
#include <deque>
#include <future>

#include <convoy/error.hpp>

#include "base/clock.hpp"
#include "bench/cuda_check.hpp"
#include "bench/hand_chain.hpp"
#include "bench/measure.hpp"
#include "examples/words.hpp"

namespace convoy::bench {

#ifdef __CUDACC__
namespace {

using examples::step;
constexpr std::size_t stages = 8;
constexpr std::int64_t poolEvents = 64;

__global__ void stage(const uint4* in, uint4* out, unsigned size, unsigned addend) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= size) return;
  const uint4 words = in[i];
  out[i] = {step(words.x, addend), step(words.y, addend), step(words.z, addend),
            step(words.w, addend)};
}

class Slot {
 public:
  Slot(const HandChain& shape, const std::uint32_t* pool)
      : words_(shape.words), all_(words_ * shape.batch), pool_(pool) {
    checkCuda(cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking));
    checkCuda(cudaEventCreateWithFlags(&done_, cudaEventDisableTiming));
    checkCuda(cudaMallocHost(&host_, 2 * all_ * sizeof *host_));
    checkCuda(cudaMalloc(&device_, (stages + 1) * all_ * sizeof *device_));
    if (!shape.asGraph) return;
    cudaGraph_t graph = nullptr;
    checkCuda(cudaStreamBeginCapture(stream_, cudaStreamCaptureModeRelaxed));
    enqueue(shape.batch);
    checkCuda(cudaStreamEndCapture(stream_, &graph));
    checkCuda(cudaGraphInstantiate(&graph_, graph));
    checkCuda(cudaGraphDestroy(graph));
  }
  Slot(const Slot&) = delete;
  Slot& operator=(const Slot&) = delete;
  ~Slot() {
    if (graph_ != nullptr) cudaGraphExecDestroy(graph_);
    cudaFree(device_);
    cudaFreeHost(host_);
    cudaEventDestroy(done_);
    cudaStreamDestroy(stream_);
  }

  void start(std::int64_t first, std::int64_t events) {
    first_ = first;
    events_ = events;
    for (std::int64_t i = 0; i < events; ++i) std::copy_n(source(i), words_, host_ + i * words_);
    if (graph_ != nullptr) {
      checkCuda(cudaGraphLaunch(graph_, stream_));
      return;
    }
    enqueue(events);
    checkCuda(cudaEventRecord(done_, stream_));
  }

  void finish() {
    if (events_ == 0) return;
    cudaError_t status = cudaErrorNotReady;
    // A graph needs no CUDA event, which would be a second call for each of its launches.
    if (graph_ != nullptr) status = cudaStreamSynchronize(stream_);
    while (status == cudaErrorNotReady) status = cudaEventQuery(done_);
    checkCuda(status);
    for (std::int64_t i = 0, events = std::exchange(events_, 0); i < events; ++i) {
      const std::size_t at = (first_ + i) % words_;
      std::uint32_t word = source(i)[at];
      for (unsigned k = 1; k <= stages; ++k) word = step(word, k);
      require(host_[all_ + i * words_ + at] == word, "a word of the hand-written chain");
    }
  }

 private:
  void enqueue(std::int64_t events) {
    const std::size_t bytes = events * words_ * sizeof *host_;
    const auto vectors = static_cast<unsigned>(bytes / sizeof(uint4));
    checkCuda(cudaMemcpyAsync(device_, host_, bytes, cudaMemcpyHostToDevice, stream_));
    for (unsigned k = 1; k <= stages; ++k) {
      stage<<<(vectors + 255) / 256, 256, 0, stream_>>>(
          reinterpret_cast<uint4*>(device_ + (k - 1) * all_),
          reinterpret_cast<uint4*>(device_ + k * all_), vectors, k);
    }
    checkCuda(cudaMemcpyAsync(host_ + all_, device_ + stages * all_, bytes, cudaMemcpyDeviceToHost,
                              stream_));
  }

  const std::uint32_t* source(std::int64_t event) const {
    return pool_ + (first_ + event) % poolEvents * words_;
  }

  std::size_t words_, all_;
  const std::uint32_t* pool_;
  cudaStream_t stream_ = nullptr;
  cudaEvent_t done_ = nullptr;
  cudaGraphExec_t graph_ = nullptr;
  std::uint32_t *host_ = nullptr, *device_ = nullptr;
  std::int64_t first_ = 0, events_ = 0;
};

double runByHand(const HandChain& shape, const std::vector<std::uint32_t>& pool,
                 std::deque<Slot>& slots, std::int64_t events, int threads) {
  while (std::cmp_less(slots.size(), threads * shape.depth)) {
    slots.emplace_back(shape, pool.data()).start(0, 1);
    slots.back().finish();
  }

  std::atomic<std::int64_t> next = 0;
  const auto work = [&](int thread) {
    for (std::int64_t turn = 0, first = 0; (first = next.fetch_add(shape.batch)) < events; ++turn) {
      Slot& slot = slots[std::int64_t{thread} * shape.depth + turn % shape.depth];
      slot.finish();
      slot.start(first, std::min<std::int64_t>(shape.batch, events - first));
    }
    for (int i = 0; i < shape.depth; ++i) slots[thread * shape.depth + i].finish();
  };
  const double start = detail::now();
  std::vector<std::future<void>> others;
  for (int thread = 1; thread < threads; ++thread)
    others.push_back(std::async(std::launch::async, work, thread));
  work(0);
  for (auto& other : others) other.get();
  return detail::now() - start;
}

}  // namespace

Trial byHand(const HandChain& shape) {
  std::vector<std::uint32_t> pool(poolEvents * shape.words);
  std::ranges::generate(pool, [word = 1U]() mutable { return word = step(word ^ word >> 15, 1); });
  return [shape, pool = std::make_shared<const std::vector<std::uint32_t>>(std::move(pool)),
          slots = std::make_shared<std::deque<Slot>>()](std::int64_t events, int threads) {
    return runByHand(shape, *pool, *slots, events, threads);
  };
}

#else

Trial byHand(const HandChain& /*shape*/) { throw Error("built without CUDA"); }

#endif

}  // namespace convoy::bench
