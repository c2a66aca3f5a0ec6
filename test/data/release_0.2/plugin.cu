/// Uses every public header of release 0.2. Like the other files here, it never changes.
#include <thread>

#include <convoy/block.hpp>
#include <convoy/context.hpp>
#include <convoy/error.hpp>
#include <convoy/event.hpp>
#include <convoy/handles.hpp>
#include <convoy/kernel.hpp>
#include <convoy/module.hpp>
#include <convoy/mutex.hpp>
#include <convoy/parameter.hpp>
#include <convoy/particles.hpp>
#include <convoy/ports.hpp>
#include <convoy/producer.hpp>
#include <convoy/random.hpp>
#include <convoy/schema.hpp>
#include <convoy/table.hpp>
#include <convoy/task.hpp>
#include <convoy/test_job.hpp>

namespace release02 {

using convoy::Particles;

CONVOY_TABLE(Deposits, (std::int16_t, cell), (double, energy, .unit = "GeV"), (bool, hot));
CONVOY_TABLE(Gains, (double, gain));

/// Later modules find working memory through a product of the host.
struct Total {
  convoy::DeviceArray<double> onDevice;
  double onHost;
};

struct CountingSource : convoy::Source {
  using Record = std::int64_t;

  Parameter<std::string> table{this, "table", "Gains", "A table type of doubles"};
  std::optional<Output<convoy::AnyTable>> rows;
  std::int64_t position = 0;

  void configure() override { rows.emplace(this, "rows", "One row", tableType(*table)); }
  convoy::Next next(Record& number) {
    number = position++;
    return number < 6 ? convoy::Next::Event : convoy::Next::End;
  }
  void produce(const Record& number, convoy::SourceEvent& event) const {
    static_cast<double*>(event.create(*rows, 1).data(0))[0] = 0.5 * static_cast<double>(number);
  }
  std::int64_t skip(std::int64_t events) override {
    position += events;
    return events;
  }
  std::vector<std::optional<std::int64_t>> parts() const override { return {6}; }
};
CONVOY_MODULE(CountingSource, "Gives six events");

struct FixedGain : convoy::Conditions {
  Output<Gains> gains{this, "gains", "One row"};
  Choice<double> level{this, "level", {{"low", 0.5}, {"high", 2}}, "The gain"};

  convoy::RunRange load(convoy::Event& event) const {
    event.create(gains, 1).gain[0] = *level;
    return {0, 9};
  }
};
CONVOY_MODULE(FixedGain, "One gain for ten runs");

CONVOY_KERNEL void deposit(int i, Particles::ConstView in, Gains::ConstView gains,
                           const double* pedestals, Deposits::View out, convoy::Random random) {
  const auto cell = static_cast<std::int16_t>(random.fork(i)() % 4);
  out.store(i, {cell, gains.gain[0] * in.energy[i] + pedestals[cell], in.energy[i] > 10});
}

CONVOY_KERNEL void addUp(const convoy::Block& block, Deposits::ConstView in, convoy::Mutex* mutex,
                         double* total) {
  double own = 0;
  for (const int i : block.gridRange(in.size())) own += in.energy[i];
  own = block.sum(own);
  if (!block.leader()) return;
  const convoy::UniqueLock lock(*mutex);
  *total += own;
}

struct Deposit : convoy::Producer {
  DeviceInput<Particles> particles{this, "particles", "The final state"};
  DeviceInput<Gains> gains{this, "gains", "Of the run"};
  DeviceOutput<Deposits> deposits{this, "deposits", "One for each particle"};
  Output<Total> total{this, "total", "Of their energies"};
  Parameter<std::vector<double>> pedestals{this, "pedestals", {0, 1, 2, 3}, "By cell"};

  void configure() override {
    if (pedestals->size() != 4) pedestals.reject("must have four values");
  }

  convoy::Task produce(convoy::Event& event, convoy::ScopedContext& gpu) const {
    const auto in = gpu.read(particles);
    const auto out = gpu.create(deposits, in.size());
    gpu.forEach<deposit>(in.size(), in, gpu.read(gains), gpu.upload(*pedestals), out,
                         event.random());
    const auto sum = gpu.zeros<double>(1);
    gpu.launch<addUp>({.blocks = 2, .threads = 32}, out, gpu.zeros<convoy::Mutex>(1), sum);
    const double onHost = (co_await gpu.fetch(sum))[0];
    event.put(total, {sum, onHost});
  }
};
CONVOY_MODULE(Deposit, "Turns particles into deposits");

CONVOY_KERNEL void keepHot(convoy::Block block, Deposits::ConstView in, const double* total,
                           Deposits::AppendView out, bool good, convoy::Check check) {
  if (!block.leader() || !check(good)) return;
  for (int i = 0; i < in.size(); ++i) {
    if (in.hot[i]) out.store(out.append(), {in.cell[i], *total - in.energy[i], true});
  }
}

struct Isolate : convoy::Producer {
  DeviceInput<Deposits> all{this, "deposits", "All deposits"};
  Input<Total> total{this, "total", "Of their energies"};
  DeviceOutput<Deposits> hot{this, "hot", "The hot ones, with the energy of all others"};
  Parameter<std::optional<std::int64_t>> bad{this, "bad", std::nullopt, "The event that fails"};

  void produce(convoy::Event& event, convoy::ScopedContext& gpu) const {
    const auto in = gpu.read(all);
    gpu.zeros<double>(64);
    gpu.launch<keepHot>({.threads = 32}, in, event.read(total).onDevice,
                        gpu.reserve(hot, in.capacity()), event.number() != *bad,
                        gpu.check("as asked"));
  }
};
CONVOY_MODULE(Isolate, "Keeps hot deposits");

struct AskThread : convoy::Producer {
  Input<Total> total{this, "total", "Any total"};
  Output<double> answer{this, "answer", "Twice that"};
  SlotState<std::vector<double>> asked{this};

  convoy::Task produce(convoy::Event& event) const {
    const double value = event.state(asked).emplace_back(event.read(total).onHost);
    convoy::Pending<double> pending;
    std::thread([value, reply = pending.reply()] { reply.set(2 * value); }).join();
    event.put(answer, co_await pending);
  }
};
CONVOY_MODULE(AskThread, "Awaits another thread");

struct Above : convoy::Filter {
  Input<double> value{this, "value", "Any number"};
  Parameter<double> least{this, "least", convoy::required, "What it has to exceed", {.above = 0}};

  bool accept(const convoy::Event& event) const { return event.read(value) > *least; }
};
CONVOY_MODULE(Above, "Passes events by a number");

struct RequireRows : convoy::Sink {
  convoy::TableInputs tables{this, "tables", "Any tables"};

  void write(const convoy::Event& event) const {
    for (int index = 0; index < tables.size(); ++index) {
      const convoy::Column& first = tables.schema(index).columns()[0];
      if (event.read(tables, index).size() == 0)
        throw convoy::Error("there is no " + std::string(convoy::typeName(first.type)));
    }
  }
};
CONVOY_MODULE(RequireRows, "Fails the job if a table is empty");

}  // namespace release02
