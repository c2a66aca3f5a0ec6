/// Modules that decide on the device, and one that shows for which events kernels have run.
#include <convoy/producer.hpp>

#include "modules/tables.hpp"

namespace convoy::test {

CONVOY_KERNEL void rejectMultiple(int i, Words::ConstView in, std::uint32_t of, Decision decision) {
  if (in.word[i] % of == 0) decision.reject();
}

struct NoWordIsMultiple : Filter {
  DeviceInput<Words> input{this, "words", "The words"};
  Parameter<std::uint32_t> of{this, "of", required, "The divisor"};

  void accept(const Event& /*event*/, ScopedContext& gpu, Decision decision) const {
    const auto in = gpu.read(input);
    gpu.forEach<rejectMultiple>(in.size(), in, *of, decision);
  }
};
CONVOY_MODULE(NoWordIsMultiple, "A filter on the device");

CONVOY_KERNEL void failMultiple(int i, Words::ConstView in, Words::View out, std::uint32_t of,
                                Check check) {
  check(in.word[i] % of != 0);
  out.word[i] = in.word[i];
}

struct FailMultiples : Producer {
  DeviceInput<Words> input{this, "words", "The words"};
  DeviceOutput<Words> output{this, "words", "The same"};
  Parameter<std::uint32_t> of{this, "of", required, "The divisor"};

  void produce(Event& /*event*/, ScopedContext& gpu) const {
    const auto in = gpu.read(input);
    gpu.forEach<failMultiple>(in.size(), in, gpu.create(output, in.size()), *of,
                              gpu.check("a multiple"));
  }
};
CONVOY_MODULE(FailMultiples, "Fails an event on the device if a word is a multiple of a number");

CONVOY_KERNEL void copyAndMark(const Block& block, Words::ConstView in, Words::View out,
                               std::int64_t mark) {
  for (const int i : block.range(in.size())) out.word[i] = in.word[i];
  if (block.leader()) *reinterpret_cast<char*>(mark) = 1;  // NOLINT(performance-no-int-to-ptr)
}

struct LeaveMark : Producer {
  DeviceInput<Words> input{this, "words", "The words"};
  DeviceOutput<Words> output{this, "words", "The same"};
  Parameter<std::int64_t> marks{this, "marks", required,
                                "The address of a pinned byte for each event"};

  void produce(Event& event, ScopedContext& gpu) const {
    const auto in = gpu.read(input);
    gpu.launch<copyAndMark>({}, in, gpu.create(output, in.size()), *marks + event.number());
  }
};
CONVOY_MODULE(LeaveMark, "Notes outside the job that its kernel has run for an event");

}  // namespace convoy::test
