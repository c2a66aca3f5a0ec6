#include <convoy/producer.hpp>

#include "words.hpp"

namespace convoy::examples {

struct HostMultiplyAdd : Producer {
  Input<Words> input{this, "words", "The words"};
  Output<Words> output{this, "words", "word * 1664525 + addend"};
  Parameter<std::uint32_t> addend{this, "addend", 1, "What is added"};

  void produce(Event& event) const {
    const Words::ConstView in = event.read(input);
    const Words::View out = event.create(output, in.size());
    for (int i = 0; i < in.size(); ++i) out.word[i] = step(in.word[i], *addend);
  }
};
CONVOY_MODULE(HostMultiplyAdd, "Example: MultiplyAdd on the host");

}  // namespace convoy::examples
