/// The modules that run the cases. Each plugin of cases has a copy of them.
#include <convoy/producer.hpp>

#include "examples/words.hpp"
#include "plain/cases.hpp"

namespace convoy::test {

namespace {

using examples::Words;

__global__ void multiplyAndAdd(const Word* from, Word* to, int size, Word factor, Word addend) {
  const auto i = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  if (i < size) to[i] = from[i] * factor + addend;
}

}  // namespace

Cases& knownCases() {
  static Cases cases;
  return cases;
}

std::function<void(Word)>& preparation() {
  static std::function<void(Word)> prepare = [](Word /*factor*/) {};
  return prepare;
}

void triple(const Call& c, const Word* from, Word* to, cudaStream_t stream) {
  multiplyAndAdd<<<c.blocksOf(256), 256, 0, stream>>>(from, to, c.size, 3, 0);
}
void addNumber(const Call& c, const Word* from, Word* to, cudaStream_t stream) {
  multiplyAndAdd<<<c.blocksOf(256), 256, 0, stream>>>(from, to, c.size, 1, c.number);
}

struct PlainCase : CudaProducer {
  DeviceInput<Words> input{this, "words", "The words"};
  DeviceOutput<Words> output{this, "words", "What the case makes of them"};
  Output<std::shared_ptr<void>> kept{this, "kept", "What the case keeps"};
  SlotState<Workspace> workspace{this};
  Parameter<std::string> name{this, "case", "add", "The code to run"};
  Parameter<bool> merged{this, "merged", true, "Whether to run it on the merged stream"};
  Parameter<Word> factor{this, "factor", 3, "Goes into the device's variables"};
  std::function<void(const Call&)> run;

  void configure() override { run = knownCases().at(*name); }
  void beginJob() override { preparation()(*factor); }
  void endJob() override { must(cudaDeviceSynchronize()); }

  Call begin(Event& event, ScopedContext& gpu) const {
    const auto in = gpu.read(input);
    const Call call{gpu,
                    *merged ? gpu.mergedStream() : gpu.stream(),
                    in.raw().word,
                    gpu.create(output, in.capacity()).raw().word,
                    in.capacity(),
                    static_cast<int>(event.number()),
                    [this, &event]() -> Workspace& { return event.state(workspace); },
                    &event.create(kept)};
    must(cudaMemsetAsync(call.out, 0, call.size * sizeof(Word), call.stream));
    return call;
  }
  void produce(Event& event, ScopedContext& gpu) const { run(begin(event, gpu)); }
};
CONVOY_MODULE(PlainCase, "Runs one case of plain CUDA");

struct CopyKept : CudaProducer {
  Input<Words> input{this, "words", "The words, for their number"};
  Input<std::shared_ptr<void>> kept{this, "kept", "As many words on the device"};
  DeviceOutput<Words> output{this, "words", "A copy of those"};

  void produce(Event& event, ScopedContext& gpu) const {
    const int size = event.read(input).size();
    must(cudaMemcpyAsync(gpu.create(output, size).raw().word, event.read(kept).get(),
                         size * sizeof(Word), cudaMemcpyDefault, gpu.mergedStream()));
  }
};
CONVOY_MODULE(CopyKept, "Reads what a case has kept");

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
