/// Modules whose products are more than flat columns of numbers.
#include <convoy/batch.hpp>

#include "modules/tables.hpp"

namespace convoy::test {

CONVOY_KERNEL void refit(int i, Fits::ConstView in, Fits::AppendView out) {
  if (i == 0) out.resize(in.size());
  out.store(i, in.load(i));
  out.quality[i] = Quality::Tight;
  out.cov[i][1] += in.cov[i][2];
}

struct Refit : Producer {
  DeviceInput<Fits> input{this, "fits", "The fits"};
  DeviceOutput<Fits> output{this, "fits", "Tight, and with cov[2] added to cov[1]"};

  void produce(Event& /*event*/, ScopedContext& gpu) const {
    const auto in = gpu.read(input);
    gpu.forEach<refit>(in.size(), in, gpu.reserve(output, in.capacity()));
  }
};
CONVOY_MODULE(Refit, "Changes an enum and an array");

CONVOY_KERNEL bool isAligned(const WordRecord* record) {
  return reinterpret_cast<std::uintptr_t>(record) % alignof(WordRecord) == 0;
}

struct Recording {
  struct Given {
    Words::ConstView words;
    int size;
  } given;
  WordRecord* record;
};

CONVOY_KERNEL void recordWords(int /*i*/, Recording all) {
  const auto& [words, size] = all.given;
  *all.record = {size, size > 0 ? words.word[0] : 0, size > 0 ? words.word[size - 1] : 0,
                 isAligned(all.record)};
}

struct RecordWords : Producer {
  DeviceInput<Words> input{this, "words", "The words"};
  DeviceOutput<WordRecord> output{this, "record", "Their number, the first and the last"};

  void produce(Event& /*event*/, ScopedContext& gpu) const {
    const auto in = gpu.read(input);
    gpu.forEach<recordWords>(
        1, gpu.bundle<Recording>(gpu.bundle<Recording::Given>(in, in.size()), gpu.create(output)));
  }
};
CONVOY_MODULE(RecordWords, "Makes a struct on the device, through a bundle within a bundle");

CONVOY_KERNEL void spanOf(int /*i*/, const WordRecord* record, std::uint32_t* span) {
  *span = record->aligned && isAligned(record) ? record->last - record->first : 0;
}

struct SpanOfRecord : Producer {
  DeviceInput<WordRecord> input{this, "record", "The record"};
  DeviceOutput<std::uint32_t> output{this, "span", "The last word less the first"};

  void produce(Event& /*event*/, ScopedContext& gpu) const {
    gpu.forEach<spanOf>(1, gpu.read(input), gpu.create(output));
  }
};
CONVOY_MODULE(SpanOfRecord, "Reads a struct on the device, and makes a number there");

CONVOY_KERNEL void halve(int event, const std::uint32_t* whole, double* half) {
  half[event] = whole[event] / 2.0;
}

struct BatchHalve : BatchProducer {
  DeviceInput<std::uint32_t> input{this, "number", "A number"};
  DeviceOutput<double> output{this, "half", "Half of it"};

  void produce(EventBatch& batch, BatchContext& gpu) const {
    gpu.forEach<halve>(batch.size(), gpu.read(input), gpu.create(output));
  }
};
CONVOY_MODULE(BatchHalve, "Reads and makes a number for each event of a batch");

CONVOY_KERNEL void addWord(int i, Words::ConstView in, Words::View sums, int place) {
  atomicAdd(sums.word[place], in.word[i]);
}

CONVOY_KERNEL void setWord(int /*i*/, Words::View sums, int place, std::uint32_t word) {
  sums.word[place] = word;
}

CONVOY_KERNEL void copyCount(int /*i*/, const WordRecord* record, Words::View sums) {
  sums.word[sums.size() - 1] = record != nullptr ? record->count + 1 : 0;
}

struct SumBranches : Producer {
  DeviceInputs<Words> branches{this, "branches", "Tables", {.optional = true}};
  DeviceInput<WordRecord> record{this, "record", "A struct", {.optional = true}};
  DeviceOutput<Words> output{
      this, "words",
      "The sum of each table and then the record's count, each plus 1 if it is there"};

  void produce(Event& event, ScopedContext& gpu) const {
    const auto sums = gpu.create(output, branches.size() + 1);
    for (int index = 0; index < branches.size(); ++index) {
      const auto in = gpu.read(branches, index);
      gpu.forEach<setWord>(1, sums, index, event.has(branches, index) ? 1U : 0U);
      gpu.forEach<addWord>(in.size(), in, sums, index);
    }
    gpu.forEach<copyCount>(1, gpu.read(record), sums);
  }
};
CONVOY_MODULE(SumBranches, "Joins branches that filters may have stopped");

CONVOY_KERNEL void addToTotal(int i, Words::ConstView in, std::uint32_t* total) {
  atomicAdd(*total, in.word[i]);
}

struct SumEachRun : Reducer {
  struct Partial {
    std::uint32_t onHost = 0;
    std::span<const std::uint32_t> downloaded{};
  };

  Input<Words> input{this, "words", "The words"};
  std::uint32_t total = 0;

  void reduce(const EventBatch& batch, Partial& partial) const {
    const Words::ConstView in = batch.read(input).rows;
    partial = {};
    for (int i = 0; i < in.size(); ++i) addToTotal(i, in, &partial.onHost);
  }
  void reduce(const EventBatch& /*batch*/, BatchContext& gpu, Partial& partial) const {
    const auto in = gpu.read(input).rows;
    const auto sum = gpu.zeros<std::uint32_t>(1);
    gpu.forEach<addToTotal>(in.size(), in, sum);
    partial = {0, gpu.download(sum)};
  }
  void add(const Partial& partial) {
    total += partial.downloaded.empty() ? partial.onHost : partial.downloaded[0];
  }
  void endRun(RunAndBlock last) {
    warn(std::to_string(last.run) + " has " + std::to_string(std::exchange(total, 0)));
  }
};
CONVOY_MODULE(SumEachRun, "Says the sum of the words of each run");

}  // namespace convoy::test
