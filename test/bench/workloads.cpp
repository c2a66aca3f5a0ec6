#include "bench/workloads.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <fstream>
#include <numeric>

#include <convoy/jets.hpp>

#include "base/clock.hpp"
#include "devices/selection.hpp"

namespace convoy::bench {

struct CheckJets : Filter {
  Input<Jets> jets{this, "jets", "The jets"};
  Parameter<std::vector<int>> counts{this, "counts", required,
                                     "Of each distinct event, the number of jets"};
  Parameter<std::vector<double>> sums{this, "sums", required, "And the sum of their pt"};

  bool accept(const Event& event) const {
    const Jets::ConstView found = event.read(jets);
    const std::size_t index = event.number() % counts->size();
    double sum = 0;
    for (int i = 0; i < found.size(); ++i) sum += found.pt[i];
    require(found.size() == (*counts)[index] && std::abs(sum - (*sums)[index]) <= 1e-9 * sum,
            "the jets are not FastJet's");
    return true;
  }
};
CONVOY_MODULE(CheckJets, "Fails an event whose jets are not the given ones");

TestJob Workloads::job(const std::string& config, const std::string& device,
                       const Settings& settings) {
  TestJob job = TestJob::fromFile(device, test::configFolder() / (config + ".toml"));
  job.set("job.output_dir=" + folder / "");
  for (const std::string& setting : extra) job.set(setting);
  for (const std::string& setting : settings) job.set(setting);
  if (device != "cuda") return job;
  if (devices_.empty()) {
    detail::Registry registry;
    registry.loadDefaults({});
    devices_ = detail::openFirstCudaGpu(registry);
  }
  job.convoySetup().devices = devices_;
  return job;
}

Trial Workloads::trial(const std::string& config, const std::string& device, Settings settings) {
  std::ranges::copy(checks(config), std::back_inserter(settings));
  return [=, this](std::int64_t events, int threads) {
    TestJob run = job(config, device, settings);
    run.set(fmt::format("source.events={}", events));
    run.set(fmt::format("job.threads={}", threads));
    run.run();
    require(run.report().read == events, "the number of events");
    return run.report().seconds;
  };
}

Rate Workloads::onGpu(const std::string& config) {
  const std::vector<int> threads =
      config == "bench/chain_raw" ? std::vector{4, 8} : std::vector{8, 15};
  // A pile-up event is on the GPU for a tenth of a second, so a short run would be all start and
  // end.
  const double seconds = config == "bench/jets_pileup" ? 1.5 : 0.5;
  return remembered(
      config, [&] { return bestRate(trial(config, "cuda"), threadCounts(threads), seconds); });
}

Rate Workloads::remembered(const std::string& name, const std::function<Rate()>& measure) {
  if (!rates_.contains(name)) rates_.emplace(name, measure());
  return rates_.at(name);
}

const ParticleEvents& Workloads::particles(const std::string& config) {
  if (!particles_.contains(config)) {
    TestJob source = job(config, "cpu", {"source.events=100", "modules={}"});
    const auto& events = source.keep<Particles>("source");
    source.run();
    particles_[config] = events;
  }
  return particles_[config];
}

Settings Workloads::checks(const std::string& config) {
  if (!config.starts_with("bench/jets") || checks_.contains(config)) return checks_[config];
  std::vector<std::size_t> counts;
  std::vector<double> sums;
  for (const auto& event : particles(config)) {
    const std::vector<double> pts = fastJetPts(event);
    counts.push_back(pts.size());
    sums.push_back(std::accumulate(pts.begin(), pts.end(), 0.0));
  }
  return checks_[config] = {
             fmt::format("modules.check={{type='CheckJets', jets='jets', counts=[{}], sums=[{}]}}",
                         fmt::join(counts, ","), fmt::join(sums, ","))};
}

std::string Workloads::hepmcFile(std::int64_t events) const {
  const std::string path = folder / fmt::format("full_{}.hepmc", events);
  if (std::filesystem::exists(path)) return path;
  folder.write("full.gz", test::contentsOf(test::testFolder() / "data/ttbar_full_20.hepmc3.gz"));
  const std::string text = folder.must("gzip -dc full.gz | tee 20.hepmc");
  const std::size_t first = text.find("\nE ") + 1, end = text.rfind("HepMC::");
  const std::string_view all = text;
  std::ofstream file(path);
  file << all.substr(0, first);
  for (std::int64_t written = 0; written < events; written += 20)
    file << all.substr(first, end - first);
  if (!(file << all.substr(end) << std::flush)) throw Error("cannot write " + path);
  return path;
}

double Workloads::hepmcToJets(std::int64_t events, int threads) {
  TestJob run = job("bench/hepmc_file", "cpu",
                    {"source.files=" + hepmcFile(events), fmt::format("job.threads={}", threads)});
  return timed([&] { run.run(); });
}

double timed(const std::function<void()>& action) {
  const double start = detail::now();
  action();
  return detail::now() - start;
}

}  // namespace convoy::bench
