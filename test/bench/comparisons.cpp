#include "bench/cases.hpp"
#include "bench/hand_chain.hpp"

namespace convoy::bench {
namespace {

double handRate(Workloads& loads, const std::string& name, const HandChain& shape,
                const std::vector<int>& threads) {
  return loads.remembered(name, [&] { return bestRate(byHand(shape), threadCounts(threads), 0.3); })
      .perSecond;
}

double perEvent(Workloads& loads) {
  return handRate(loads, "per_event", {1024, 1, 3}, {1, 2, 4, 8, 12});
}

double fastJet(Workloads& loads, const std::string& config) {
  const ParticleEvents& events = loads.particles(config);
  // Pile-up events are all alike, and slow enough for a tenth of them to do.
  const std::size_t count = config == "bench/jets" ? events.size() : events.size() / 10;
  const auto pass = [&] {
    for (std::size_t i = 0; i < count; ++i)
      require(!fastJetPts(events[i]).empty(), "FastJet found no jets");
  };
  return loads
      .remembered(
          "fastjet " + config,
          [&] { return Rate{static_cast<double>(count) / median([&] { return timed(pass); }), 1}; })
      .perSecond;
}

Figures jetsOnCard(Workloads& loads, const std::string& config) {
  return {{"convoy", loads.onCard(config).perSecond}, {"fastjet", fastJet(loads, config)}};
}

Figures fromHepMC(Workloads& loads) {
  const std::string file = loads.hepmcFile();
  const OneCore oneCore;  // Or the thread that reads ahead would have a core of its own.
  const double ours = median([&] { return loads.hepmcToJets(1); });
  hepmcToJets(loads.folder / "20.hepmc", loads.folder / "usual.csv");  // A shorter warm-up.
  const double theirs =
      median([&] { return timed([&] { hepmcToJets(file, loads.folder / "usual.csv"); }); }, 3, 0);
  const auto sameJet = [](const auto& a, const auto& b) {
    return a[0] == b[0] && std::abs(a[1] - b[1]) <= 1e-9 * a[1] && a[5] == b[5];
  };
  require(std::ranges::equal(test::numbersIn(loads.folder.read("jets.csv")),
                             test::numbersIn(loads.folder.read("usual.csv")), sameJet),
          "the two files of jets differ");
  return {{"convoy", hepmcEvents / ours}, {"hepmc3_fastjet", hepmcEvents / theirs}};
}

Figures fromHdf5(Workloads& loads) {
  constexpr std::int64_t events = 30'000;
  const std::string file = loads.folder / "particles.h5";
  loads
      .job("bench/jets", "cpu",
           {"source.events=" + std::to_string(events),
            "modules={h5={type='Hdf5Writer', tables=['source'], file='particles.h5'}}"})
      .run();
  std::int64_t rows = 0;
  for (const auto& event : loads.particles("bench/jets")) rows += std::ssize(event) * events / 100;

  double ours = HUGE_VAL;
  for (const int threads : threadCounts({1, 2, 4})) {
    TestJob job = loads.job("bench/hdf5_file", "cpu",
                            {"source.files=" + file, "job.threads=" + std::to_string(threads)});
    ours = std::min(ours, median([&] { return timed([&] { job.run(); }); }));
    require(job.convoyRig().report.rows.back().tally.passed == events,
            "the number of events with particles");
  }
  const double raw = median([&] {
    return timed([&] { require(readWithHdf5(file) == rows, "the number of particles"); });
  });
  std::filesystem::remove(file);
  return {{"convoy", events / ours}, {"hdf5_raw", events / raw}};
}

}  // namespace

std::vector<Case> comparisons() {
  const auto rate = [](Workloads& loads, const char* config) {
    return Figures::value_type("convoy", loads.onCard(config).perSecond);
  };
  return {{"chain", true,
           [=](Workloads& loads) {
             return Figures{rate(loads, "chain"),
                            {"merged", handRate(loads, "merged", {1024, 1024, 3}, {4, 8, 12, 16})},
                            {"per_event", perEvent(loads)}};
           }},
          {"chain_ragged", true,
           [=](Workloads& loads) {
             return Figures{rate(loads, "bench/chain_ragged"),
                            {"uniform", loads.onCard("chain").perSecond}};
           }},
          {"chain_large", true,
           [=](Workloads& loads) {
             return Figures{
                 rate(loads, "bench/chain_large"),
                 {"merged", handRate(loads, "merged large", {262'144, 4, 3}, {4, 8, 12, 16})}};
           }},
          {"chain_raw", true,
           [=](Workloads& loads) {
             return Figures{rate(loads, "bench/chain_raw"), {"per_event", perEvent(loads)}};
           }},
          {"chain_await", true,
           [=](Workloads& loads) {
             return Figures{rate(loads, "bench/chain_await"), {"per_event", perEvent(loads)}};
           }},
          {"jets", true, [](Workloads& loads) { return jetsOnCard(loads, "bench/jets"); }},
          {"jets_pileup", true,
           [](Workloads& loads) { return jetsOnCard(loads, "bench/jets_pileup"); }},
          {"jets_cpu", false,
           [](Workloads& loads) {
             return Figures{{"convoy", bestRate(loads.trial("bench/jets", "cpu"), {1}).perSecond},
                            {"fastjet", fastJet(loads, "bench/jets")}};
           }},
          {"hepmc_file", false, fromHepMC},
          {"hdf5_file", false, fromHdf5},
          {"scheduler", false, [](Workloads& loads) {
             return Figures{
                 {"convoy",
                  bestRate(loads.trial("bench/scheduler", "cpu"), threadCounts({8, 16})).perSecond},
                 {"tbb_flow", bestRate(runFlowGraph, threadCounts({1, 2, 4, 16}), 0.25).perSecond}};
           }}};
}

}  // namespace convoy::bench
