#include <algorithm>
#include <numeric>

#include <convoy/producer.hpp>

#include "examples/words.hpp"
#include "plain/cases.hpp"

namespace convoy::test {

namespace {

using examples::Words;

void copy(const Call& c, void* to, const void* from, std::size_t bytes) {
  must(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, c.stream));
}
void copyAll(const Call& c, Word* to, const Word* from) {
  copy(c, to, from, c.size * sizeof(Word));
}

/// Runs the words through memory that is allocated and freed within the event.
template <class Allocate, class Free>
void passThrough(const Call& c, const Allocate& allocate, const Free& free) {
  void* memory = nullptr;
  must(allocate(&memory, c.size * sizeof(Word)));
  copyAll(c, static_cast<Word*>(memory), c.in);
  copyAll(c, c.out, static_cast<Word*>(memory));
  must(free(memory));
}

Cases memoryCases() {
  return {{"fill_and_copy",
           [](const Call& c) {
             // The numbers of the events bring every alignment, and every length of a last word.
             const std::size_t all = c.size * sizeof(Word), from = c.number % 5 % all,
                               to = c.number % 17 % all;
             auto* out = reinterpret_cast<char*>(c.out);
             must(cudaMemsetAsync(out + from, c.number + 1, all - from, c.stream));
             copy(c, out + to, reinterpret_cast<const char*>(c.in) + from,
                  (all - std::max(from, to)) / 2);
           }},
          {"from_pageable",
           [](const Call& c) {
             std::vector<Word> words(c.size);
             std::iota(words.begin(), words.end(), c.number + 1);
             copyAll(c, c.out, words.data());
             std::ranges::fill(words, 0);
           }},
          {"through_pinned",
           [](const Call& c) {
             passThrough(
                 c, [](void** at, std::size_t n) { return cudaMallocHost(at, n); }, cudaFreeHost);
           }},
          {"through_malloc",
           [](const Call& c) {
             passThrough(c, [](void** at, std::size_t n) { return cudaMalloc(at, n); }, cudaFree);
           }},
          {"through_pool",
           [](const Call& c) {
             passThrough(
                 c, [&](void** at, std::size_t n) { return cudaMallocAsync(at, n, c.stream); },
                 [&](void* memory) { return cudaFreeAsync(memory, c.stream); });
           }},
          {"through_pageable",
           [](const Call& c) {
             std::vector<Word> words(c.size);
             copyAll(c, c.out, c.in);
             copyAll(c, words.data(), c.out);
             std::ranges::reverse(words);
             copyAll(c, c.out, words.data());
           }},
          {"shared_workspace", [](const Call& c) {
             static Word* const workspace = c.scratch(1);
             must(cudaMemsetAsync(workspace, 0, sizeof(Word), c.stream));
           }}};
}

Cases otherCases() {
  const auto inLibrary = [](auto* step) {
    return [=](const Call& c) { step(c.in, c.out, c.size, c.stream); };
  };
  return {{"shared_library", inLibrary(stepInSharedLibrary)},
          {"relocatable", inLibrary(stepInRelocatableCode)},
          {"another_file", inLibrary(stepThroughAnotherFile)},
          {"unprepared_archive", inLibrary(stepInUnpreparedArchive)},
          {"unprepared_library", inLibrary(stepInUnpreparedLibrary)},
          {"unseen_call", [](const Call& c) { cudaMemset2DAsync(c.out, 4, 1, 4, 1, c.stream); }},
          {"wait", [](const Call& c) { cudaStreamSynchronize(c.stream); }},
          {"query", [](const Call& c) { cudaStreamQuery(c.stream); }},
          {"device_wait", [](const Call&) { cudaDeviceSynchronize(); }},
          {"event", [](const Call& c) {
             cudaEvent_t event = nullptr;
             must(cudaEventCreate(&event));
             cudaEventRecord(event, c.stream);
             must(cudaEventDestroy(event));
           }}};
}

}  // namespace

struct PlainCase : CudaProducer {
  DeviceInput<Words> input{this, "words", "The words"};
  DeviceOutput<Words> output{this, "words", "What the case makes of them"};
  Parameter<std::string> name{this, "case", "add", "The code to run"};
  Parameter<bool> merged{this, "merged", true, "Whether to run it on the merged stream"};
  Parameter<Word> factor{this, "factor", 3, "Goes into the device's variables"};
  std::function<void(const Call&)> run;

  void configure() override {
    Cases all = kernelCases();
    for (auto* more : {algorithmCases, memoryCases, otherCases}) all.merge(more());
    run = all.at(*name);
  }
  void beginJob() override { setVariables(*factor); }
  void endJob() override { must(cudaDeviceSynchronize()); }

  Call begin(const Event& event, ScopedContext& gpu) const {
    const auto in = gpu.read(input);
    const Call call{gpu,           *merged ? gpu.mergedStream() : gpu.stream(),
                    in.raw().word, gpu.create(output, in.capacity()).raw().word,
                    in.capacity(), static_cast<int>(event.number())};
    must(cudaMemsetAsync(call.out, 0, call.size * sizeof(Word), call.stream));
    return call;
  }
  void produce(Event& event, ScopedContext& gpu) const { run(begin(event, gpu)); }
};
CONVOY_MODULE(PlainCase, "Runs one case of plain CUDA");

CONVOY_KERNEL void scramble(int i, Word* words, Word addend) {
  words[i] = examples::step(words[i], addend);
}
CONVOY_KERNEL void invertFirst(const Block& block, Word* words) {
  if (block.leader()) words[0] = ~words[0];
}

struct MixedCase : PlainCase {
  Task produce(Event& event, ScopedContext& gpu) const {
    const Call call = begin(event, gpu);
    const DeviceArray words(call.out, call.size);
    for (int round = 0; round <= call.number % 3; ++round) {
      run(call);
      gpu.launch<invertFirst>({}, words);
      run(call);
      const Word first = (co_await gpu.fetch(words))[0];
      run(call);
      gpu.forEach<scramble>(call.size, words, first);
    }
  }
};
CONVOY_MODULE(MixedCase, "Runs the case between launches of Convoy's and awaits");

}  // namespace convoy::test
