/// Modules that follow the manual of release 0.3. Like the other files here, it never changes.
/// All their numbers are exact in binary, so every device gives the same digits.
#pragma once

#include <fstream>
#include <thread>

#include <convoy/algorithms.hpp>
#include <convoy/association.hpp>
#include <convoy/batch.hpp>
#include <convoy/four_vector.hpp>
#include <convoy/mutex.hpp>
#include <convoy/producer.hpp>

namespace release03 {

enum class Quality : std::uint8_t { Loose, Tight };
using Position = std::array<float, 2>;

/// Tables match by column name, so this reads two columns of the particles.
CONVOY_TABLE(Momenta, (double, energy, .unit = "GeV"), (double, px));
CONVOY_TABLE(Hits,
             (int, channel),
             (float, energy, .unit = "GeV", .title = "Deposited energy"),
             (Quality, quality),
             (Position, position));
CONVOY_TABLE(Gains, (float, gain));
CONVOY_TABLE(Totals, (double, energy, .unit = "GeV"), (float, peak), (int, neighbours), (bool, selected));

struct Peak {
  float energy;
};

struct GainsByEra : convoy::Conditions {
  Output<Gains> gains{this, "gains", "One row"};
  Choice<float> level{this, "level", {{"low", 0.5F}, {"high", 2.0F}}, "The gain of early runs"};

  convoy::RunRange load(convoy::Event& event) const {
    const bool early = event.run() < 100;
    event.create(gains, 1).gain[0] = early ? *level : 1.0F;
    return early ? convoy::RunRange{0, 99} : convoy::RunRange{100, INT64_MAX};
  }
};
CONVOY_MODULE(GainsByEra, "A gain for each era");

struct Threshold : convoy::Conditions {
  Input<Gains> gains{this, "gains", "Other conditions"};
  Output<float> threshold{this, "threshold", "Five times the gain"};

  void load(convoy::Event& event) const { event.put(threshold, 5 * event.read(gains).gain[0]); }
};
CONVOY_MODULE(Threshold, "Is derived from the gains");

struct Calibration {
  Gains::ConstView gains;
  const float* pedestals;
};

CONVOY_KERNEL void makeHit(int i, Momenta::ConstView in, Calibration calibration, Hits::View out,
                           convoy::Random random, bool good, convoy::Check valid) {
  if (!valid(good)) return;
  const auto channel = static_cast<int>(random.fork(i)() % 4);
  const auto energy = static_cast<float>(in.energy[i]);
  out.store(i, {channel,
                calibration.gains.gain[0] * energy + calibration.pedestals[channel],
                energy > 10 ? Quality::Tight : Quality::Loose,
                {static_cast<float>(in.px[i]), static_cast<float>(i)}});
}

struct MakeHits : convoy::Producer {
  DeviceInput<Momenta> particles{this, "particles", "The final state"};
  DeviceInput<Gains> gains{this, "gains", "Of the run"};
  DeviceOutput<Hits> hits{this, "hits", "One for each particle"};
  Parameter<std::vector<float>> pedestals{this, "pedestals", {0, 1, 2, 3}, "By channel"};
  Parameter<std::optional<std::int64_t>> bad{this, "bad", std::nullopt, "The event that fails"};

  void configure() override {
    if (pedestals->size() != 4) pedestals.reject("must have four values");
  }

  void produce(convoy::Event& event, convoy::ScopedContext& gpu) const {
    const auto in = gpu.read(particles);
    gpu.forEach<makeHit>(
        in.size(), in, gpu.bundle<Calibration>(gpu.read(gains), gpu.upload(*pedestals)),
        gpu.create(hits, in.size()), event.random(), event.number() != *bad, gpu.check("as asked"));
  }
};
CONVOY_MODULE(MakeHits, "Turns particles into hits");

CONVOY_KERNEL float fallingEnergy(int i, Hits::ConstView hits) { return -hits.energy[i]; }
CONVOY_KERNEL int channelOf(int i, Hits::ConstView hits) { return hits.channel[i]; }

CONVOY_KERNEL bool isAbove(int i, Hits::ConstView hits, const float* threshold) {
  return hits.energy[i] > *threshold;
}

CONVOY_KERNEL void copyInOrder(int i, Hits::ConstView in, const int* order, Hits::View out) {
  out.store(i, in.load(order[i]));
}

CONVOY_KERNEL void placeAfterOthers(int i, const int* channelsBefore, Hits::View hits) {
  hits.position[i][1] = static_cast<float>(channelsBefore[i]);
}

struct ArrangeHits : convoy::Producer {
  DeviceInput<Hits> hits{this, "hits", "All hits"};
  DeviceInput<float> threshold{this, "threshold", "What a hot hit exceeds"};
  DeviceOutput<Hits> sorted{this, "sorted", "By falling energy"};
  DeviceOutput<Hits> hot{this, "hot", "Those above the threshold"};
  DeviceOutput<convoy::Association> byChannel{this, "by_channel", "The hits of each channel"};

  void produce(convoy::Event& /*event*/, convoy::ScopedContext& gpu) const {
    const auto in = gpu.read(hits);
    const auto out = gpu.create(sorted, in.size());
    const auto order = convoy::sortByKey<fallingEnergy>(gpu, in.size(), in);
    gpu.forEach<copyInOrder>(in.size(), in, order, out);
    const auto before = convoy::prefixSum<channelOf>(gpu, in.size(), out);
    gpu.forEach<placeAfterOthers>(in.size(), before, out);

    const auto kept = convoy::compact<isAbove>(gpu, in.size(), in, gpu.read(threshold));
    gpu.forEach<copyInOrder>(kept.size, in, kept.indices, gpu.create(hot, kept.size));
    convoy::associate<channelOf>(gpu, byChannel, in.size(), in);
  }
};
CONVOY_MODULE(ArrangeHits, "Sorts, selects and bins hits");

CONVOY_KERNEL void findPeak(convoy::Block block, Hits::ConstView hits, Peak* peak) {
  float highest = 0;
  for (const int i : block.range(hits.size())) highest = std::max(highest, hits.energy[i]);
  highest = block.max(highest);
  if (block.leader()) *peak = {highest};
}

struct FindPeak : convoy::Producer {
  DeviceInput<Hits> hits{this, "hits", "The hits"};
  DeviceOutput<Peak> peak{this, "peak", "The highest energy"};

  void produce(convoy::Event& /*event*/, convoy::ScopedContext& gpu) const {
    gpu.launch<findPeak>({.threads = 64}, gpu.read(hits), gpu.create(peak));
  }
};
CONVOY_MODULE(FindPeak, "Makes a product that is not a table");

CONVOY_KERNEL void rejectSaturated(int i, Hits::ConstView hits, float limit,
                                   convoy::Decision decision) {
  if (hits.energy[i] > limit) decision.reject();
}

struct NotSaturated : convoy::Filter {
  DeviceInput<Hits> hits{this, "hits", "The hits"};
  Parameter<float> limit{this, "limit", convoy::required, "In GeV", {.above = 0}};

  void accept(const convoy::Event& /*event*/, convoy::ScopedContext& gpu,
              convoy::Decision decision) const {
    const auto in = gpu.read(hits);
    gpu.forEach<rejectSaturated>(in.size(), in, *limit, decision);
  }
};
CONVOY_MODULE(NotSaturated, "Passes events with no hit above a limit");

CONVOY_KERNEL void scaleRow(int row, Hits::ConstView in, Hits::View out,
                            const std::int64_t* offsets, int events, const float* factors) {
  out.store(row, in.load(row));
  out.energy[row] *= factors[convoy::eventOfRow(row, offsets, events)];
}

struct HalveOddEvents : convoy::BatchProducer {
  DeviceInput<Hits> raw{this, "hits", "The hits"};
  DeviceOutput<Hits> scaled{this, "hits", "With half the energy if the event's number is odd"};

  void produce(convoy::EventBatch& batch, convoy::BatchContext& gpu) const {
    std::vector<float> factors(batch.size());
    for (int i = 0; i < batch.size(); ++i) factors[i] = batch[i].number() % 2 == 0 ? 1.0F : 0.5F;
    const auto [hits, offsets] = gpu.read(raw);
    gpu.forEach<scaleRow>(hits.size(), hits, gpu.create(scaled, offsets), gpu.upload(offsets),
                          batch.size(), gpu.upload(factors));
  }
};
CONVOY_MODULE(HalveOddEvents, "Scales a batch of hits with one launch");

CONVOY_KERNEL void addEnergy(convoy::Block block, Hits::ConstView hits, convoy::Mutex* mutex,
                             double* total) {
  double own = 0;
  for (const int i : block.gridRange(hits.size())) own += hits.energy[i];
  own = block.sum(own);
  if (!block.leader()) return;
  const convoy::UniqueLock lock(*mutex);
  *total += own;
}

CONVOY_KERNEL void countNeighbours(int i, Hits::ConstView hits,
                                   convoy::Association::ConstView byChannel, int* count) {
  for (const int other : convoy::itemsOf(byChannel, hits.channel[i])) {
    if (other != i) convoy::atomicAdd(*count, 1);
  }
}

struct SumUp : convoy::Producer {
  DeviceInput<Hits> hits{this, "hits", "All hits"};
  DeviceInput<convoy::Association> byChannel{this, "by_channel", "The hits of each channel"};
  Input<Peak> peak{this, "peak", "The highest energy"};
  Input<Hits> selected{this, "selected", "From a path with a filter", {.optional = true}};
  Output<Totals> totals{this, "totals", "One row"};

  convoy::Task produce(convoy::Event& event, convoy::ScopedContext& gpu) const {
    const auto in = gpu.read(hits);
    const auto sum = gpu.zeros<double>(1);
    const auto count = gpu.zeros<int>(1);
    gpu.launch<addEnergy>({.blocks = 2, .threads = 32}, in, gpu.zeros<convoy::Mutex>(1), sum);
    gpu.forEach<countNeighbours>(in.size(), in, gpu.read(byChannel), count);
    const double energy = (co_await gpu.fetch(sum))[0];
    const int neighbours = (co_await gpu.fetch(count))[0];

    convoy::Pending<float> pending;
    std::thread([value = event.read(peak).energy, reply = pending.reply()] {
      reply.set(value);
    }).join();
    const float highest = co_await pending;
    event.create(totals, 1).store(0, {energy, highest, neighbours, event.has(selected)});
  }
};
CONVOY_MODULE(SumUp, "Awaits the device and another thread");

struct HeavyPair : convoy::Filter {
  Input<Hits> hits{this, "hits", "By falling energy"};

  bool accept(const convoy::Event& event) const {
    const Hits::ConstView in = event.read(hits);
    if (in.size() < 2) return false;
    const auto first = convoy::FourVector::fromPtEtaPhiMass(in.energy[0], 0, 0, 0);
    const auto second = convoy::FourVector::fromPtEtaPhiMass(in.energy[1], 0, 2, 0);
    return (first + second).mass() > 40;
  }
};
CONVOY_MODULE(HeavyPair, "Passes events whose two leading hits have a high mass");

struct CountHits : convoy::Reducer {
  using Partial = std::int64_t;

  Input<Hits> hits{this, "hits", "The hits"};
  Parameter<convoy::OutputFile> file{this, "file", convoy::required, "For the count"};
  std::int64_t inRun = 0, total = 0;

  void beginRun(convoy::RunAndBlock /*first*/) { inRun = 0; }
  void reduce(const convoy::EventBatch& batch, Partial& count) const {
    count = batch.read(hits).rows.size();
  }
  void add(const Partial& count) { inRun += count; }
  void endRun(convoy::RunAndBlock /*last*/) { total += inRun; }
  void endJob() override { std::ofstream(file->path) << "hits " << total << '\n'; }

  static bool wrote(const std::string& path) {
    std::string word;
    std::ifstream(path) >> word;
    return word == "hits";
  }
  static void merge(const std::vector<std::string>& inputs, const std::string& output) {
    std::int64_t sum = 0;
    for (const std::string& input : inputs) {
      std::string word;
      std::int64_t count = 0;
      std::ifstream(input) >> word >> count;
      sum += count;
    }
    std::ofstream(output) << "hits " << sum << '\n';
  }
};
CONVOY_MODULE(CountHits, "Counts hits in a file that can be merged");

}  // namespace release03
