#include <algorithm>
#include <ctime>
#include <fmt/format.h>

#include "base/clock.hpp"
#include "bench/cases.hpp"
#include "bench/hand_chain.hpp"
#include "examples/words.hpp"
#include "report/json.hpp"

namespace convoy::bench {

/// When an event left the source. The next leaves only once all copies of this are gone.
using Departure = std::shared_ptr<double>;

struct LoneSource : Source {
  using Record = double;

  Output<examples::Words> words{this, "words", "1,024 words"};
  Output<Departure> departure{this, "departure", "When the event began"};
  Departure last = std::make_shared<double>();
  std::vector<std::uint32_t> pool = std::vector<std::uint32_t>(1024, 7);
  int left = 2000;
  mutable std::atomic<bool> undecoded = false;

  Next next(Record& time) {
    if (undecoded || last.use_count() > 1) return Next::Later;
    undecoded = true;
    time = detail::now();
    return left-- > 0 ? Next::Event : Next::End;
  }
  void produce(const Record& time, SourceEvent& event) const {
    std::ranges::copy(pool, event.create(words, std::ssize(pool)).word);
    *last = time;
    event.put(departure, last);
    undecoded = false;
  }
};
CONVOY_MODULE(LoneSource, "Gives an event when none is in flight");

struct Stopwatch : Producer {
  Input<Departure> departure{this, "departure", "When the event began"};
  Output<double> seconds{this, "seconds", "Since then"};

  void produce(Event& event) const { event.put(seconds, detail::now() - *event.read(departure)); }
};
CONVOY_MODULE(Stopwatch, "Times an event");

namespace {

Figures latency(Workloads& loads) {
  TestJob job =
      loads.job("chain", "cuda",
                {"source={type='LoneSource'}", "job.threads=2",
                 "modules.watch={type='Stopwatch', departure='source.departure', when='check'}"});
  const Kept<double>& kept = job.keep<double>("watch");
  job.run();
  std::vector<double> seconds = kept;
  std::ranges::sort(seconds);
  constexpr int events = 1000;
  return {{"convoy", 1e6 * seconds[seconds.size() / 2]},
          {"per_event",
           1e6 / events * median([trial = byHand({1024, 1, 1})] { return trial(events, 1); })}};
}

TestJob oneEventThrough(Workloads& loads, const std::string& module) {
  TestJob job = loads.job(
      "chain", "cuda",
      {"source.events=1", "modules={m=" + module + ", sink={type='PacedSink', table='m'}}"});
  job.convoySetup().config.addPlugin(test::testModules());
  return job;
}

Figures idleCost(Workloads& loads) {
  TestJob job = oneEventThrough(loads, "{type='Stalled', words='source', seconds=1}");
  return {{"convoy", median([&] {
             const std::clock_t start = std::clock();
             const double seconds = timed([&] { job.run(); });
             return 100.0 * static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC / seconds;
           })}};
}

Figures lockTimes(Workloads& loads) {
  Figures figures;
  for (const std::string form : {"try", "defer", "adopt"}) {
    TestJob job = oneEventThrough(loads, "{type='CountUnderLock', form='" + form + "'}");
    const auto& count = job.keep<examples::Words>("m");
    figures.emplace_back(form, median([&] {
                           job.run();
                           require(count[0][0].word == 262'144, "the count under the lock");
                           return job.report().seconds;
                         }));
  }
  return figures;
}

Figures scaling(const std::function<double(int)>& rateAt) {
  Figures figures;
  for (const int threads : threadCounts({1, 2, 4, 8, 16}))
    figures.emplace_back(std::to_string(threads), rateAt(threads));
  return figures;
}

/// In processes of their own, since a peak cannot be reset. The longer one is a soak test too, as
/// the config checks the words and the order of every event.
Figures peakMemory(Workloads& loads) {
  Figures figures;
  for (const std::string events : {"2e6", "1e8"}) {
    loads.folder.must(
        "convoy run $CONFIG/chain.toml --device cuda --report peak.json --set source.events=" +
        events);
    const Report report = detail::readReport(loads.folder / "peak.json");
    figures.emplace_back("host_" + events, static_cast<double>(report.peakResidentBytes) / 0x1p20);
    figures.emplace_back("device_" + events, static_cast<double>(report.peakDeviceBytes) / 0x1p20);
  }
  return figures;
}

Figures oneEventProcess(Workloads& loads) {
  Figures figures;
  for (const std::string device : {"cpu", "cuda"}) {
    if (device == "cuda" && detail::whyNoGpu()) continue;
    const std::string command = "convoy run $CONFIG/jets.toml --max-events 1 --device " + device;
    figures.emplace_back(device,
                         median([&] { return timed([&] { loads.folder.must(command); }); }));
  }
  return figures;
}

/// The producer is that of `convoy new`, and each edit changes its default gain.
Figures editToResult(Workloads& loads) {
  loads.folder.must(
      "convoy new Edit; cd Edit; cp edit.cu edit.cpp; mv edit.toml cu.toml\n"
      "sed s/edit.cu/edit.cpp/ cu.toml >cpp.toml");
  Figures figures;
  for (const std::string ending : {"cpp", "cu"}) {
    const std::string edit = fmt::format("cd Edit; sed -i 's/, 1\\./, 1.1/' edit.{}", ending);
    const std::string run = fmt::format("cd Edit; convoy run {}.toml --device cpu", ending);
    figures.emplace_back(
        ending, median([&] {
          loads.folder.must(edit);
          return timed([&] {
            const test::Outcome outcome = loads.folder.run(run);
            require(outcome.status == 0 && outcome.err.find("compiling") != std::string::npos,
                    "the edited plugin has not been compiled and run");
          });
        }));
  }
  return figures;
}

Case batchSizes(const std::string& name, const std::string& config, const std::vector<int>& sizes) {
  const auto run = [=](Workloads& loads) {
    const Rate automatic = loads.onGpu(config);
    Figures figures{{"auto", automatic.perSecond}};
    for (const int size : sizes) {
      const Trial trial = loads.trial(config, "cuda", {fmt::format("job.batch={}", size)});
      figures.emplace_back(std::to_string(size),
                           bestRate(trial, {automatic.threads}, 0.2).perSecond);
    }
    return figures;
  };
  return {"batch_" + name, true, run, "events a second, by batch size"};
}

/// Runs differ by more than the accounts cost, so short ones with and without are taken in turn.
/// Each times its first 16 batches on the GPU, which a long job does only once.
Figures accounting(Workloads& loads) {
  const Rate usual = loads.onGpu("chain");
  const auto events = static_cast<std::int64_t>(0.1 * usual.perSecond);
  const auto seconds = [&](bool accounts) {
    TestJob job = loads.job(
        "chain", "cuda",
        {fmt::format("source.events={}", events), fmt::format("job.threads={}", usual.threads)});
    job.convoySetup().accounts = accounts;
    job.run();
    const Report& report = job.report();
    require(report.read == events, "the number of events");
    return report.seconds;
  };
  const Excess cost = excess([&] { return seconds(true); }, [&] { return seconds(false); }, 50);
  return {{"convoy", 100 * cost.share}, {"standard_error", 100 * cost.error}};
}

}  // namespace

std::vector<Case> records() {
  const std::string byThreads = "events a second, by threads";
  return {{"latency", true, latency, "microseconds for a lone event"},
          {"idle_cpu", true, idleCost, "percent of a core under a one-second kernel"},
          {"lock", true, lockTimes, "seconds for 262,144 blocks"},
          {"peak_memory", true, peakMemory, "MiB, by events"},
          {"accounting", true, accounting, "percent more time for chain than without any"},
          {"one_event", false, oneEventProcess, "seconds for a process, by device"},
          {"edit", false, editToResult, "seconds from an edit to its result, by ending"},
          {"threads_scheduler", false,
           [](Workloads& loads) {
             return scaling([&](int threads) {
               return bestRate(loads.trial("bench/scheduler", "cpu"), {threads}, 0.1).perSecond;
             });
           },
           byThreads},
          batchSizes("chain", "chain", {1, 16, 64, 256, 1024, 4096}),
          batchSizes("chain_large", "bench/chain_large", {1, 4, 16}),
          batchSizes("jets", "bench/jets", {16, 64, 256, 1024, 2048})};
}

}  // namespace convoy::bench
