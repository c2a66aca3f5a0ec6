/// Habits of waiting, with streams, CUDA events and copies. All of them are merged.
#include <condition_variable>
#include <mutex>
#include <semaphore>
#include <vector>

#include "plain/cases.hpp"

namespace convoy::test {

namespace {

__global__ void countUp(Word* counter) { ++*counter; }

void copyWords(const Call& c, void* to, const void* from) {
  must(cudaMemcpyAsync(to, from, c.bytes(), cudaMemcpyDefault, c.stream));
}

/// Triples the words into pinned memory. Once `wait` has returned, the host must find them there.
auto awaitedBy(const std::function<void(const Call&)>& wait) {
  return [=](const Call& c) {
    Word *onGpu = c.scratch(c.size), *pinned = pinnedMemory(c.bytes());
    std::fill_n(pinned, c.size, 0);
    tripleInto(c, onGpu);
    copyWords(c, pinned, onGpu);
    wait(c);
    const std::vector<Word> seen(pinned, pinned + c.size);
    copyWords(c, onGpu, seen.data());
    answerFrom(c, onGpu);
    must(cudaFreeHost(pinned));
  };
}

auto awaitedByEvent(const std::function<void(cudaEvent_t)>& wait) {
  return awaitedBy([=](const Call& c) {
    cudaEvent_t done = nullptr;
    must(cudaEventCreateWithFlags(&done, cudaEventDisableTiming));
    must(cudaEventRecord(done, c.stream));
    wait(done);
    must(cudaEventDestroy(done));
  });
}

void loopUntilDone(const Call& c) {
  Word* counter = c.gpu.zeros<Word>(1).raw();
  int turns = 0;
  for (Word seen = 0; seen <= c.number % 5U; ++turns) {
    countUp<<<1, 1, 0, c.stream>>>(counter);
    must(cudaMemcpyAsync(&seen, counter, sizeof seen, cudaMemcpyDeviceToHost, c.stream));
    must(cudaStreamSynchronize(c.stream));
  }
  if (turns == c.number % 5 + 1) tripleInto(c, c.out);
  answerFrom(c, c.out);
}

void useSecondStream(const Call& c) {
  cudaStream_t other = nullptr;
  cudaEvent_t first = nullptr, second = nullptr;
  must(cudaStreamCreateWithFlags(&other, cudaStreamNonBlocking));
  must(cudaEventCreate(&first));
  must(cudaEventCreate(&second));
  tripleInto(c, c.out);
  must(cudaEventRecord(first, c.stream));
  must(cudaStreamWaitEvent(other, first));
  addNumber(c, c.out, c.out, other);
  must(cudaEventRecord(second, other));
  must(cudaStreamSynchronize(other));
  must(cudaEventQuery(second));
  float milliseconds = 0;
  must(cudaEventElapsedTime(&milliseconds, first, second));
  if (!(milliseconds > 0)) throw Error("no time has passed");
  must(cudaEventDestroy(first));
  must(cudaEventDestroy(second));
  must(cudaStreamDestroy(other));
}

void askAboutStreams(const Call& c) {
  int device = -1, current = -2, priority = 0;
  unsigned flags = 0;
  cudaStream_t made = nullptr;
  cudaStreamCaptureStatus status = cudaStreamCaptureStatusActive;
  must(cudaStreamGetDevice(c.stream, &device));
  must(cudaSetDevice(device));
  must(cudaGetDevice(&current));
  must(cudaStreamIsCapturing(c.stream, &status));
  must(cudaStreamCreateWithPriority(&made, cudaStreamNonBlocking, -1));
  must(cudaStreamGetFlags(made, &flags));
  must(cudaStreamGetPriority(made, &priority));
  must(cudaStreamDestroy(made));
  if (device == current && status == cudaStreamCaptureStatusNone &&
      flags == cudaStreamNonBlocking && priority == -1)
    tripleInto(c, c.out);
  answerFrom(c, c.out);
}

/// Each word is a row of its own, and goes through a pitched buffer and back through the host.
void copyWithPitch(const Call& c) {
  constexpr std::size_t word = sizeof(Word);
  void* wide = nullptr;
  std::size_t pitch = 0;
  std::vector<Word> spaced(3UL * c.size, 1);
  must(cudaMallocPitch(&wide, &pitch, 2 * word, c.size));
  must(cudaMemset2DAsync(wide, pitch, 0, 2 * word, c.size, c.stream));
  must(cudaMemcpy2DAsync(wide, pitch, c.in, word, word, c.size, cudaMemcpyDefault, c.stream));
  must(cudaMemcpy2D(spaced.data(), 3 * word, wide, pitch, 2 * word, c.size, cudaMemcpyDefault));
  if (spaced[spaced.size() - 2] != 0 || spaced.back() != 1) throw Error("the gaps are wrong");
  must(cudaMemcpy2DAsync(c.out, word, spaced.data(), 3 * word, word, c.size, cudaMemcpyDefault,
                         c.stream));
  triple(c, c.out, c.out, c.stream);
  answerFrom(c, c.out);
  must(cudaFree(wide));
}

__global__ void addWord(Word* words, Word addend) { words[blockIdx.x] += addend; }

/// The events' launches have different grids, which wait on the stack of `<<<>>>` meanwhile.
void waitWithinLaunch(const Call& c) {
  tripleInto(c, c.out);
  const auto waited = [&] {
    must(cudaStreamSynchronize(c.stream));
    return static_cast<Word>(c.number);
  };
  addWord<<<c.size, 1, 0, c.stream>>>(c.out, waited());
}

void waitInHandlers(const Call& c) {
  struct WaitsWhenDestroyed {
    const Call& c;
    ~WaitsWhenDestroyed() {
      tripleInto(c, c.out);
      cudaStreamSynchronize(c.stream);
      if (std::uncaught_exceptions() != 1) answerFrom(c, c.out);
    }
  };
  try {
    try {
      const WaitsWhenDestroyed guard{c};
      throw Error(std::to_string(c.number));
    } catch (...) {
      must(cudaMemsetAsync(c.scratch(1), 0, 1, c.stream));
      must(cudaStreamSynchronize(c.stream));
      throw;
    }
  } catch (const Error& error) {
    if (error.what() == std::to_string(c.number)) answerFrom(c, c.out);
  }
}

void waitWithDeepStack(const Call& c) {
  std::array<Word, 1 << 20> words;
  words.fill(0);
  tripleInto(c, c.out);
  copyWords(c, words.data(), c.out);
  copyWords(c, c.out, words.data());
  answerFrom(c, c.out);
}

/// The compiler keeps the addresses of one thread's variables over the waits.
void useRuntimeLocals(const Call& c) {
  std::array<std::once_flag, 3> flags;
  int calls = 0;
  for (std::once_flag& flag : flags) {
    errno = 0;
    std::call_once(flag, [&] { ++calls; });
    tripleInto(c, c.out);
    must(cudaStreamSynchronize(c.stream));
    if (std::strtol("99999999999999999999", nullptr, 10) > 0 && errno == ERANGE) ++calls;
  }
  if (calls == 6) answerFrom(c, c.out);
}

/// Only a few events may be under way, and those that are have been suspended.
void waitForPermits(const Call& c) {
  static std::mutex mutex;
  static std::condition_variable returned;
  static int permits = 30;
  static std::counting_semaphore<> fewer(20);
  std::unique_lock lock(mutex);
  returned.wait(lock, [] { return permits > 0; });
  --permits;
  lock.unlock();
  fewer.acquire();
  tripleInto(c, c.out);
  must(cudaStreamSynchronize(c.stream));
  answerFrom(c, c.out);
  fewer.release();
  lock.lock();
  ++permits;
  returned.notify_one();
}

const bool hasWaitingHabits = addCases({
    {"stream_wait", awaitedBy([](const Call& c) { must(cudaStreamSynchronize(c.stream)); })},
    {"device_wait", awaitedBy([](const Call&) { must(cudaDeviceSynchronize()); })},
    {"free_waits", awaitedBy([](const Call&) { must(cudaFree(deviceMemory(4))); })},
    {"polls_a_stream", awaitedBy([](const Call& c) {
       while (cudaStreamQuery(c.stream) == cudaErrorNotReady) {
       }
     })},
    {"event_wait", awaitedByEvent([](cudaEvent_t done) { must(cudaEventSynchronize(done)); })},
    {"polls_an_event", awaitedByEvent([](cudaEvent_t done) {
       while (cudaEventQuery(done) == cudaErrorNotReady) {
       }
     })},
    {"host_callback", awaitedBy([](const Call& c) {
       std::atomic<bool> called = false;
       must(cudaLaunchHostFunc(
           c.stream, [](void* flag) { *static_cast<std::atomic<bool>*>(flag) = true; }, &called));
       while (!called) {
       }
     })},
    {"loop_until_done", loopUntilDone},
    {"second_stream", useSecondStream},
    {"asks_about_streams", askAboutStreams},
    {"pitched_copies", copyWithPitch},
    {"wait_within_launch", waitWithinLaunch},
    {"wait_in_handlers", waitInHandlers},
    {"errno_and_call_once", useRuntimeLocals},
    {"deep_stack", waitWithDeepStack},
    {"waits_for_permits", waitForPermits},
    {"default_streams",
     [](const Call& c) {
       triple(c, c.in, c.out, nullptr);
       addNumber(c, c.out, c.out, cudaStreamPerThread);
     }},
    {"blocking_copies",
     [](const Call& c) {
       std::vector<Word> words(c.size);
       tripleInto(c, c.out);
       must(cudaMemcpy(words.data(), c.out, c.bytes(), cudaMemcpyDeviceToHost));
       must(cudaMemset(c.out, 0, c.bytes()));
       must(cudaMemcpy(c.out, words.data(), c.bytes(), cudaMemcpyHostToDevice));
       answerFrom(c, c.out);
     }},
    {"host_to_host_copy",
     [](const Call& c) {
       Word *first = pinnedMemory(c.bytes()), *second = pinnedMemory(c.bytes());
       std::fill_n(second, c.size, 0);
       tripleInto(c, first);
       copyWords(c, second, first);
       const std::vector<Word> seen(second, second + c.size);
       copyWords(c, c.out, seen.data());
       answerFrom(c, c.out);
       must(cudaFreeHost(first));
       must(cudaFreeHost(second));
     }},
});

}  // namespace

}  // namespace convoy::test
