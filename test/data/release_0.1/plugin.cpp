/// A module of each kind, written against release 0.1. Like the other files here, it never changes.
#include <convoy/producer.hpp>

namespace release01 {

CONVOY_TABLE(Pulses, (int, channel), (double, height, .unit = "mV", .title = "Height"));
CONVOY_TABLE(Scales, (double, scale));

struct PulseSource : convoy::Source {
  using Record = std::int64_t;

  Parameter<std::int64_t> events{this, "events", convoy::required, "How many", {.atLeast = 0}};
  Output<Pulses> pulses{this, "pulses", "Up to three"};
  std::int64_t position = 0;

  convoy::Next next(Record& number) {
    number = position++;
    return number < *events ? convoy::Next::Event : convoy::Next::End;
  }
  void produce(const Record& number, convoy::SourceEvent& event) const {
    event.setNumber(100 + number);
    event.setRun(number / 4);
    event.setWeight(0.5);
    const Pulses::View out = event.create(pulses, number % 4);
    convoy::Random random = event.random();
    for (int i = 0; i < out.size(); ++i) out.store(i, {i, static_cast<double>(random() % 1000)});
  }
};
CONVOY_MODULE(PulseSource, "Makes random pulses");

struct ScaleByRun : convoy::Conditions {
  Output<Scales> scales{this, "scales", "One row"};

  convoy::RunRange load(convoy::Event& event) const {
    event.create(scales, 1).scale[0] = 1 + static_cast<double>(event.run());
    return {event.run(), event.run()};
  }
};
CONVOY_MODULE(ScaleByRun, "A scale for each run");

CONVOY_KERNEL void sumHeights(const convoy::Block& block, Pulses::ConstView in, double* total) {
  double own = 0;
  for (const int i : block.range(in.size())) own += in.height[i];
  own = block.sum(own);
  if (block.leader()) *total = own;
}

CONVOY_KERNEL void scalePulse(int i, Pulses::ConstView in, Scales::ConstView scales, double offset,
                              Pulses::AppendView out, bool good, convoy::Check check) {
  if (check(good))
    out.store(out.append(), {in.channel[i], scales.scale[0] * in.height[i] + offset});
}

struct ScalePulses : convoy::Producer {
  DeviceInput<Pulses> raw{this, "pulses", "As measured"};
  DeviceInput<Scales> scales{this, "scales", "Of the run"};
  DeviceOutput<Pulses> scaled{this, "pulses", "Scaled"};
  Output<double> total{this, "total", "Of the heights as measured"};
  Parameter<float> offset{this, "offset", 0.25F, "Is added"};
  Parameter<std::optional<std::int64_t>> bad{this, "bad", std::nullopt, "The event that fails"};

  convoy::Task produce(convoy::Event& event, convoy::ScopedContext& gpu) const {
    const auto in = gpu.read(raw);
    const auto sum = gpu.zeros<double>(1);
    gpu.launch<sumHeights>({.threads = 32}, in, sum);
    event.put(total, (co_await gpu.fetch(sum))[0]);
    gpu.forEach<scalePulse>(in.size(), in, gpu.read(scales), *offset,
                            gpu.reserve(scaled, in.capacity()), event.number() != *bad,
                            gpu.check("as asked"));
  }
};
CONVOY_MODULE(ScalePulses, "Scales pulses, and adds them up");

struct TotalAbove : convoy::Filter {
  Input<double> total{this, "total", "Any number"};
  Parameter<double> least{this, "least", 0, "What it has to exceed"};

  bool accept(const convoy::Event& event) const { return event.read(total) > *least; }
};
CONVOY_MODULE(TotalAbove, "Passes events by a number");

struct RefuseEmpty : convoy::Sink {
  Input<convoy::AnyTable> table{this, "table", "Any table"};

  void write(const convoy::Event& event) const {
    if (event.read(table).size() == 0) throw convoy::Error("the table is empty");
  }
};
CONVOY_MODULE(RefuseEmpty, "Fails the job if a table has no rows");

}  // namespace release01
