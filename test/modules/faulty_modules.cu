/// Modules that go wrong on request.
#include <algorithm>
#include <csignal>

#include <convoy/producer.hpp>

#include "modules/stall.hpp"
#include "modules/tables.hpp"

namespace convoy::test {

CONVOY_KERNEL void copyChecked(int i, Words::ConstView in, Words::View out, bool good,
                               Check check) {
  check(good);
  out.word[i] = in.word[i];
}
CONVOY_KERNEL void appendZero(int /*i*/, Words::AppendView out) { out.word[out.append()] = 0; }
CONVOY_KERNEL void idle(const Block& /*block*/) {}
CONVOY_KERNEL void writePastTheEnd(int /*i*/, Words::View out) { out.word[out.size()] = 0; }

CONVOY_KERNEL void killDevice(int /*i*/, [[maybe_unused]] bool trap) {
#ifdef __CUDA_ARCH__
  if (trap) __trap();
  *reinterpret_cast<volatile int*>(0x7000'0000'0000) = 1;
#else
  throw Error("a trap");
#endif
}

// NOLINTNEXTLINE(misc-no-recursion): it is to overflow the stack
[[gnu::noinline]] inline int recurse(int depth) {
  const volatile int kept = depth;
  return depth > 0 && recurse(depth - 1) > kept ? 1 : 0;
}

struct Misbehave : Producer {
  DeviceInput<Words> input{this, "words", "The words"};
  DeviceOutput<Words> output{this, "words", "The same"};
  Parameter<std::string> how{this, "how", required, "What goes wrong"};
  Parameter<std::vector<std::int64_t>> at{this, "at", {3}, "The numbers of the events"};

  void beginJob() override {
    throwIf(*how == "begin");
    if (*how == "slow_begin") std::this_thread::sleep_for(std::chrono::seconds(1));
  }
  void endJob() override { throwIf(*how == "end"); }

  Task produce(Event& event, ScopedContext& gpu) const {
    const std::string fault = std::ranges::count(*at, event.number()) > 0 ? *how : "";
    throwIf(fault == "before");
    if (fault == "int") throw 42;
    if (fault == "forget") co_return;
    if (fault == "abort") std::abort();
    if (fault == "segv") static_cast<void>(std::raise(SIGSEGV));
    if (fault == "recurse") recurse(INT32_MAX);
    if (fault == "hang") std::this_thread::sleep_for(std::chrono::seconds(60));

    const auto in = gpu.read(input);
    if (fault == "overflow") {
      gpu.forEach<appendZero>(1000, gpu.reserve(output, 10));
      co_return;
    }
    const auto out = gpu.create(output, in.size());
    if (fault == "twice") gpu.create(output, 1);
    if (fault == "huge") gpu.scratch<double>(1 << 24);
    if (fault == "threads") gpu.launch<idle>({.threads = 2048});
    if (fault == "shared") gpu.launch<idle>({.sharedBytes = 1 << 20});
    if (fault == "stream") gpu.stream();
    if (fault == "merged_stream") gpu.mergedStream();
    if (fault == "overrun") gpu.forEach<writePastTheEnd>(1, out);
    if (fault == "wild" || fault == "trap") gpu.forEach<killDevice>(1, fault == "trap");
    if (fault == "after" || fault == "spin")
      gpu.launch<stall>({.threads = 32}, fault == "spin" ? 8 : 0.02, 0);
    gpu.forEach<copyChecked>(in.size(), in, out, fault != "check", gpu.check("the check failed"));
    throwIf(fault == "after");
    if (*how == "await") co_await gpu.fetch(in.size());
    throwIf(fault == "await");
  }

  static void throwIf(bool due) {
    if (due) throw std::logic_error("as asked");
  }
};
CONVOY_MODULE(Misbehave, "Copies words, and goes wrong in some events");

struct MakeDo : Producer {
  DeviceInput<Words> input{this, "words", "The words"};
  DeviceOutput<Words> output{this, "words", "The same, or none if there was no memory"};
  Parameter<std::int64_t> bytes{this, "bytes", required, "The scratch memory that it asks for"};

  void produce(Event& /*event*/, ScopedContext& gpu) const {
    const auto in = gpu.read(input);
    bool granted = true;
    try {
      gpu.scratch<char>(*bytes);
    } catch (const std::exception&) {
      granted = false;
    }
    const Size rows = granted ? in.size() : Size(0);
    gpu.forEach<copyChecked>(rows, in, gpu.create(output, rows), true, gpu.check(""));
  }
};
CONVOY_MODULE(MakeDo, "Catches a lack of memory");

struct TakeScratch : Producer {
  DeviceInput<Words> input{this, "words", "The words"};
  DeviceOutput<Words> output{this, "words", "The same"};
  Parameter<std::vector<std::int64_t>> bytes{this, "bytes", required, "The size of each array"};
  Parameter<bool> eachWord{this, "each_word", false, "Whether the sizes are for each word"};

  void produce(Event& /*event*/, ScopedContext& gpu) const {
    const auto in = gpu.read(input);
    for (const std::int64_t size : *bytes)
      gpu.scratch<char>(size * (*eachWord ? in.capacity() : 1));
    gpu.forEach<copyChecked>(in.size(), in, gpu.create(output, in.size()), true, gpu.check(""));
  }
};
CONVOY_MODULE(TakeScratch, "Takes scratch memory that it does not use");

struct Unbuildable : Producer {
  Unbuildable() { throw std::logic_error("as asked"); }
  void produce(Event& /*event*/) const {}
};
CONVOY_MODULE(Unbuildable, "Throws from its constructor");

#ifdef __CUDACC__
__global__ void doNothing() {}

struct BadRawLaunch : CudaProducer {
  DeviceOutput<Words> output{this, "words", "No words"};

  void produce(Event& event, ScopedContext& gpu) const {
    gpu.create(output, 0);
    doNothing<<<1, event.number() == 3 ? 2048 : 32, 0, gpu.stream()>>>();
  }
};
CONVOY_MODULE(BadRawLaunch, "Launches too many threads in event 3");

__global__ void holdLegacyStream(double seconds, std::int64_t gate) {
  stall(Block(0, 1, nullptr), seconds, gate);
}

struct HoldLegacyStream : Sink {
  Parameter<std::int64_t> gate{this, "gate", required, "The address of a word that ends the stall"};

  void beginJob() override { holdLegacyStream<<<1, 1, 0, cudaStreamLegacy>>>(10, *gate); }
  void write(const Event& /*event*/) const {}
  void endJob() override {
    if (cudaStreamQuery(cudaStreamLegacy) == cudaErrorNotReady) warn("still held");
  }
};
CONVOY_MODULE(HoldLegacyStream, "Stalls CUDA's default stream for the whole job");
#endif

}  // namespace convoy::test
