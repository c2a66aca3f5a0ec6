/// Modules from which to build graphs whose races are lost every time.
#include <algorithm>

#include <convoy/producer.hpp>

#include "modules/stall.hpp"
#include "modules/tables.hpp"

namespace convoy::test {

CONVOY_KERNEL void stepLate(int i, Words::ConstView in, Words::View out, std::uint32_t addend) {
  out.word[i] = examples::step(in.word[i], addend);
}

struct Stalled : Producer {
  DeviceInput<Words> input{this, "words", "The words"};
  DeviceOutput<Words> output{this, "words", "As MultiplyAdd makes them"};
  DeviceOutput<Words> spare{this, "spare", "The same again"};
  Parameter<std::uint32_t> addend{this, "addend", 1, "What is added"};
  Parameter<double> seconds{this, "seconds", 1e-3, "How long each event holds the stream"};
  Parameter<std::int64_t> gate{this, "gate", 0, "The address of a word that ends the stall"};

  void produce(Event& /*event*/, ScopedContext& gpu) const {
    const auto in = gpu.read(input);
    gpu.launch<stall>({.threads = 32}, *seconds, *gate);
    gpu.forEach<stepLate>(in.size(), in, gpu.create(output, in.size()), *addend);
    gpu.forEach<stepLate>(in.size(), in, gpu.create(spare, in.size()), *addend);
  }
};
CONVOY_MODULE(Stalled, "MultiplyAdd behind a stall");

CONVOY_KERNEL void addPair(int i, Words::ConstView a, Words::ConstView b, Words::View out) {
  out.word[i] = a.word[i] + (i < b.size() ? b.word[i] : 0);
}

struct AddPair : Producer {
  DeviceInput<Words> first{this, "a", "Sets the size"};
  DeviceInput<Words> second{this, "b", "Counts as zero past its end"};
  DeviceOutput<Words> output{this, "words", "a + b"};

  void produce(Event& /*event*/, ScopedContext& gpu) const {
    const auto a = gpu.read(first);
    gpu.forEach<addPair>(a.size(), a, gpu.read(second), gpu.create(output, a.size()));
  }
};
CONVOY_MODULE(AddPair, "Adds two tables");

CONVOY_KERNEL void keepLow(const Block& block, Words::ConstView in, Words::AppendView out) {
  int kept = 0;
  for (int first = 0; first < in.size(); first += block.threads()) {
    const int i = first + block.thread();
    const bool keep = i < in.size() && in.word[i] < 0xC0000000;
    const auto [before, total] = block.scan(keep ? 1 : 0);
    if (keep) out.word[kept + before] = in.word[i];
    kept += total;
  }
  if (block.leader()) out.resize(kept);
}

struct KeepLow : Producer {
  DeviceInput<Words> input{this, "words", "The words"};
  DeviceOutput<Words> output{this, "words", "Those below 0xC0000000"};

  void produce(Event& /*event*/, ScopedContext& gpu) const {
    const auto in = gpu.read(input);
    gpu.launch<keepLow>({}, in, gpu.reserve(output, in.capacity()));
  }
};
CONVOY_MODULE(KeepLow, "Makes a table whose size only the device knows");

CONVOY_KERNEL void copyWord(int i, const std::uint32_t* from, Words::View out) {
  out.word[i] = from[i];
}

struct UploadTemporary : Producer {
  Input<Words> input{this, "words", "The words"};
  DeviceOutput<Words> output{this, "words", "The same"};

  void produce(Event& event, ScopedContext& gpu) const {
    const Words::ConstView in = event.read(input);
    std::vector<std::uint32_t> temporary(in.word, in.word + in.size());
    gpu.launch<stall>({.threads = 32}, 1e-3, 0);
    gpu.forEach<copyWord>(in.size(), gpu.upload(temporary), gpu.create(output, in.size()));
    std::ranges::fill(temporary, 0);
  }
};
CONVOY_MODULE(UploadTemporary, "Uploads from a buffer that it then overwrites");

CONVOY_KERNEL void addOne(int i, Words::View words) { words.word[i] += 1; }
CONVOY_KERNEL void triple(int i, Words::View words) { words.word[i] *= 3; }

/// Bit k of the event's number chooses launch k, up to its highest bit.
struct ByNumber : Producer {
  DeviceInput<Words> input{this, "words", "The words"};
  DeviceOutput<Words> output{this, "words",
                             "After a step, and then +1 for each 0 and *3 for each 1"};

  void produce(Event& event, ScopedContext& gpu) const {
    const auto in = gpu.read(input);
    const auto out = gpu.create(output, in.size());
    gpu.forEach<stepLate>(in.size(), in, out, 0U);
    for (std::int64_t bits = event.number(); bits != 0; bits /= 2) {
      if (bits % 2 == 0) {
        gpu.forEach<addOne>(in.size(), out);
      } else {
        gpu.forEach<triple>(in.size(), out);
      }
    }
  }
};
CONVOY_MODULE(ByNumber, "Launches other kernels for each event");

struct FetchAll : Producer {
  DeviceInput<Words> input{this, "words", "The words"};
  Output<Note> note{this, "note",
                    "The size, and the first word after each of number % 4 additions"};

  Task produce(Event& event, ScopedContext& gpu) const {
    const auto in = gpu.read(input);
    const auto out = gpu.create(work, in.size());
    gpu.forEach<stepLate>(in.size(), in, out, 0U);
    std::string text = std::to_string(co_await gpu.fetch(in.size()));
    for (int round = 0; round < event.number() % 4; ++round) {
      gpu.forEach<addOne>(in.size(), out);
      const Words::ConstView words = co_await gpu.fetch(out);
      if (words.size() > 0) text += " " + std::to_string(words.word[0]);
    }
    event.put(note, {text});
  }

  DeviceOutput<Words> work{this, "words", "What is fetched"};
};
CONVOY_MODULE(FetchAll, "Awaits the device another number of times for each event");

}  // namespace convoy::test
