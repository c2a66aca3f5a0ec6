#include <convoy/producer.hpp>

#include "words.hpp"

namespace convoy::examples {

CONVOY_KERNEL void stepWord(int i, Words::ConstView in, Words::View out, std::uint32_t addend) {
  out.word[i] = step(in.word[i], addend);
}

struct MultiplyAdd : Producer {
  DeviceInput<Words> input{this, "words", "The words"};
  DeviceOutput<Words> output{this, "words", "word * 1664525 + addend"};
  Parameter<std::uint32_t> addend{this, "addend", 1, "What is added"};

  void produce(Event& /*event*/, ScopedContext& gpu) const {
    const auto in = gpu.read(input);
    gpu.forEach<stepWord>(in.size(), in, gpu.create(output, in.size()), *addend);
  }
};
CONVOY_MODULE(MultiplyAdd, "Example: one kernel over each word");

CONVOY_KERNEL void copyFirstWord(int /*i*/, Words::ConstView in, std::uint32_t* first) {
  *first = in.size() > 0 ? in.word[0] : 0;
}

/// Leaves the first word to the host, and the others to the device.
CONVOY_KERNEL void stepOtherWords(int i, Words::ConstView in, Words::View out, std::uint32_t addend,
                                  std::uint32_t first) {
  out.word[i] = i == 0 ? first : step(in.word[i], addend);
}

struct AwaitingMultiplyAdd : MultiplyAdd {
  Task produce(Event& /*event*/, ScopedContext& gpu) const {
    const auto in = gpu.read(input);
    const auto onDevice = gpu.scratch<std::uint32_t>(1);
    gpu.forEach<copyFirstWord>(1, in, onDevice);
    const std::uint32_t first = (co_await gpu.fetch(onDevice))[0];
    gpu.forEach<stepOtherWords>(in.size(), in, gpu.create(output, in.size()), *addend,
                                step(first, *addend));
  }
};
CONVOY_MODULE(AwaitingMultiplyAdd,
              "Example: MultiplyAdd, with the first word fetched and worked out on the host");

}  // namespace convoy::examples
