/// Stands alone, so that a config can list it as a source file.
#include <numeric>

#include <convoy/producer.hpp>

namespace convoy::test {

CONVOY_TABLE(Numbers, (int, value));

struct TwoRanges : Source {
  using Record = int;

  Output<Numbers> low{this, "low", "0 to 3"};
  Output<Numbers> high{this, "high", "10 to 13"};
  bool done = false;

  Next next(Record& /*record*/) { return std::exchange(done, true) ? Next::End : Next::Event; }
  void produce(const Record& /*record*/, SourceEvent& event) const {
    int* first = event.create(low, 4).value;
    int* second = event.create(high, 4).value;
    std::iota(first, first + 4, 0);
    std::iota(second, second + 4, 10);
  }
};
CONVOY_MODULE(TwoRanges, "One event with two tables");

CONVOY_KERNEL void addConstant(int i, Numbers::ConstView in, Numbers::View out, int constant) {
  out.value[i] = in.value[i] + constant;
}

struct AddConstant : Producer {
  DeviceInput<Numbers> input{this, "words", "The numbers"};
  DeviceOutput<Numbers> output{this, "words", "Each plus the constant"};
  Parameter<int> constant{this, "constant", required, "What is added"};

  void produce(Event& /*event*/, ScopedContext& gpu) const {
    const auto in = gpu.read(input);
    gpu.forEach<addConstant>(in.size(), in, gpu.create(output, in.size()), *constant);
  }
};
CONVOY_MODULE(AddConstant, "Adds a constant");

struct ReportSums : Sink {
  TableInputs tables{this, "tables", "Tables of numbers"};

  void write(const Event& event) const {
    for (int index = 0; index < tables.size(); ++index) {
      const AnyTable::ConstView table = event.read(tables, index);
      const auto* values = static_cast<const int*>(table.data(0));
      warn(std::to_string(std::accumulate(values, values + table.size(), 0)));
    }
  }
};
CONVOY_MODULE(ReportSums, "Says the sum of each table");

}  // namespace convoy::test
