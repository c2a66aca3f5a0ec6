#include <fmt/format.h>

#include "bench/cases.hpp"
#include "bench/hand_chain.hpp"

namespace convoy::bench {
namespace {

using namespace std::string_literals;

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

Figures jetsOnGpu(Workloads& loads, const std::string& config) {
  return {{"convoy", loads.onGpu(config).perSecond}, {"fastjet", fastJet(loads, config)}};
}

std::string pluginSetting(const std::string& name) {
  return "plugins=['" + (detail::installationRoot() / "lib" / name).string() + ".so']";
}

/// Thrust with its waits, merged and on the real stream. Both get their memory from the pool.
Figures blocking(Workloads& loads, const std::string& batch, int words) {
  const auto rate = [&](Settings settings, const std::vector<int>& threads) {
    settings.insert(settings.end(),
                    {pluginSetting("bench_modules"), fmt::format("source.min_words={}", words / 2),
                     fmt::format("source.words={}", words)});
    return bestRate(loads.trial("bench/blocking", "cuda", settings), threadCounts(threads));
  };
  const Rate pooled = loads.remembered(fmt::format("pooled {}", words), [&] {
    return rate({"modules.cell.merged=false"}, {4, 8, 15});
  });
  return {{"convoy", rate({"job.batch=" + batch}, {8, 15}).perSecond},
          {"pooled", pooled.perSecond}};
}

Figures boostWithCublas(Workloads& loads) {
  const auto rateAt = [&](const std::string& batch) {
    const Trial trial =
        loads.trial("bench/cublas", "cuda", {pluginSetting("lorentz_boost"), "job.batch=" + batch});
    return bestRate(trial, threadCounts({8, 15}), 0.3).perSecond;
  };
  return {{"convoy", rateAt("auto")}, {"batch_1", rateAt("1")}};
}

/// The chain with `GridWork` for its modules, on the merged stream and on the real one.
Figures plainGrids(Workloads& loads, int blocks, int busy) {
  const auto rate = [&](bool merged) {
    Settings settings{pluginSetting("bench_modules")};
    for (int step = 1; step <= 8; ++step) {
      for (const std::string& key :
           {"type=GridWork"s, fmt::format("blocks={}", blocks), fmt::format("busy={}", busy),
            fmt::format("merged={}", merged)})
        settings.push_back(fmt::format("modules.step{}.{}", step, key));
    }
    return bestRate(loads.trial("bench/chain_raw", "cuda", settings), threadCounts({4, 8, 15}), 0.4)
        .perSecond;
  };
  return {{"convoy", rate(true)}, {"stream", rate(false)}};
}

}  // namespace

std::vector<Case> comparisons() {
  const auto rate = [](Workloads& loads, const char* config) {
    return Figures::value_type("convoy", loads.onGpu(config).perSecond);
  };
  return {
      {"chain", true,
       [=](Workloads& loads) {
         return Figures{rate(loads, "chain"),
                        {"merged", handRate(loads, "merged", {1024, 1024, 3}, {4, 8, 12, 16})},
                        {"graph", handRate(loads, "graph", {1024, 1, 8, true}, {1, 2, 4, 8, 16})},
                        {"per_event", perEvent(loads)}};
       }},
      {"chain_ragged", true,
       [=](Workloads& loads) {
         return Figures{rate(loads, "bench/chain_ragged"),
                        {"uniform", loads.onGpu("chain").perSecond}};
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
      {"chain_plain", true,
       [=](Workloads& loads) {
         return Figures{rate(loads, "bench/chain_plain"),
                        {"chain", loads.onGpu("chain").perSecond},
                        {"per_event", perEvent(loads)}};
       }},
      {"plain_one_block", true, [](Workloads& loads) { return plainGrids(loads, 1, 1); }},
      {"plain_full_card", true, [](Workloads& loads) { return plainGrids(loads, 1'000, 1'000); }},
      {"plain_beyond_card", true, [](Workloads& loads) { return plainGrids(loads, 4'000, 4'000); }},
      {"plain_idle_grid", true, [](Workloads& loads) { return plainGrids(loads, 2'000, 16); }},
      {"blocking", true, [](Workloads& loads) { return blocking(loads, "auto", 1'000); }},
      {"blocking_batch_1", true, [](Workloads& loads) { return blocking(loads, "1", 1'000); }},
      {"blocking_batch_16", true, [](Workloads& loads) { return blocking(loads, "16", 1'000); }},
      {"blocking_large", true, [](Workloads& loads) { return blocking(loads, "auto", 20'000); }},
      {"chain_await", true,
       [=](Workloads& loads) {
         return Figures{rate(loads, "bench/chain_await"), {"per_event", perEvent(loads)}};
       }},
      {"cublas", true, boostWithCublas},
      {"jets", true, [](Workloads& loads) { return jetsOnGpu(loads, "bench/jets"); }},
      {"jets_pileup", true, [](Workloads& loads) { return jetsOnGpu(loads, "bench/jets_pileup"); }},
      {"jets_cpu", false,
       [](Workloads& loads) {
         return Figures{{"convoy", bestRate(loads.trial("bench/jets", "cpu"), {1}).perSecond},
                        {"fastjet", fastJet(loads, "bench/jets")}};
       }},
      {"scheduler", false, [](Workloads& loads) {
         return Figures{
             {"convoy",
              bestRate(loads.trial("bench/scheduler", "cpu"), threadCounts({8, 16})).perSecond},
             {"tbb_flow", bestRate(runFlowGraph, threadCounts({1, 2, 4, 16}), 0.25).perSecond}};
       }}};
}

}  // namespace convoy::bench
