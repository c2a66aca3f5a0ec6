#include <fastjet/ClusterSequence.hh>
#include <fmt/format.h>
#include <numbers>

#include <convoy/jets.hpp>

#include "support/jobs.hpp"

namespace convoy::test {
namespace {

using ParticleEvents = std::vector<std::vector<Particles::Row>>;

ParticleEvents readParticles(const fs::path& file, int events) {
  TestJob job("cpu",
              fmt::format("job.max_events = {}\nsource = {{type = 'HepMCSource', files = ['{}']}}",
                          events, file.string()));
  const auto& particles = job.keep<Particles>("source");
  job.run();
  return particles;
}

Particles::Row massless(double pt, double rapidity, double phi) {
  return {pt * std::cos(phi), pt * std::sin(phi), pt * std::sinh(rapidity),
          pt * std::cosh(rapidity), 211};
}

void expectSameJet(const Jets::Row& ours, const fastjet::PseudoJet& theirs) {
  EXPECT_NEAR(ours.pt, theirs.pt(), 1e-9 * theirs.pt());
  EXPECT_NEAR(ours.rapidity, theirs.rap(), 1e-7);
  EXPECT_NEAR(std::remainder(ours.phi - theirs.phi(), 2 * std::numbers::pi), 0, 1e-9);
  EXPECT_TRUE(ours.phi > -std::numbers::pi && ours.phi <= std::numbers::pi);
  EXPECT_NEAR(ours.mass, theirs.m(), 1e-7 * theirs.e());
}

void expectFastJets(const std::string& device, const ParticleEvents& events, double radius,
                    double minPt) {
  fastjet::ClusterSequence::set_fastjet_banner_stream(nullptr);
  for (const auto& [name, algorithm] : {std::pair("antikt", fastjet::antikt_algorithm),
                                        {"kt", fastjet::kt_algorithm},
                                        {"cambridge", fastjet::cambridge_algorithm}}) {
    TestJob job(device, fmt::format("modules.jets = {{type = 'ClusterJets', particles = 'source', "
                                    "algorithm = '{}', radius = {}, min_pt = {}}}",
                                    name, radius, minPt));
    job.feed<Particles>("particles", events);
    const auto& jets = job.keep<Jets>("jets");
    const auto& indices = job.keep<JetIndices>("jets.jet_indices");
    job.run();

    for (std::size_t event = 0; event < events.size(); ++event) {
      SCOPED_TRACE(fmt::format("{}, R = {}, event {}", name, radius, event));
      std::vector<fastjet::PseudoJet> input;
      for (const Particles::Row& row : events[event])
        input.emplace_back(row.px, row.py, row.pz, row.energy);
      const fastjet::ClusterSequence sequence(input, fastjet::JetDefinition(algorithm, radius));
      const auto expected = fastjet::sorted_by_pt(sequence.inclusive_jets(minPt));
      ASSERT_EQ(jets[event].size(), expected.size());
      const std::vector<int> rows = sequence.particle_jet_indices(expected);
      ASSERT_TRUE(std::ranges::equal(indices[event], rows, {}, &JetIndices::Row::jet));
      for (std::size_t row = 0; row < expected.size(); ++row) {
        expectSameJet(jets[event][row], expected[row]);
        EXPECT_EQ(jets[event][row].constituents, std::ssize(expected[row].constituents()));
      }
    }
  }
}

}  // namespace

CONVOY_TEST(Jets, EqualFastJetsOnTopPairs) {
  expectFastJets(device, readParticles(ttbarSample(), 100), 0.4, 5);
  for (const double radius : {0.05, 1.0, 2.5, 4.0})
    expectFastJets(device, readParticles(ttbarSample(), 6), radius, 1);
}

CONVOY_TEST(Jets, EqualFastJetsUnderPileUp) {
  ParticleEvents events = readParticles(ttbarSample(), 2);
  const ParticleEvents soft = readParticles(configFolder() / "data/minbias_200.hepmc3.gz", 120);
  for (std::size_t i = 0; i < soft.size(); ++i)
    std::ranges::copy(soft[i], std::back_inserter(events[i % 2]));
  expectFastJets(device, events, 0.4, 5);
}

CONVOY_TEST(Jets, EqualFastJetsAmongFiftyThousandParticles) {
  Random random(7);
  ParticleEvents events(3);
  for (int i = 0; i < 50'000; ++i)
    events[1].push_back(massless(0.1 - std::log(random.uniform()), 12 * random.uniform() - 6,
                                 7 * random.uniform()));
  events[2].push_back(massless(30, 0, 0));
  expectFastJets(device, events, 0.2, 5);
}

CONVOY_TEST(Jets, EqualFastJetsOnEdgeCases) {
  constexpr double pi = std::numbers::pi;
  const ParticleEvents events{
      {},
      {massless(10, 1, 2)},
      {{0, 0, 50, 50, 22}, massless(10, 1, 2), massless(3, 1.1, 2.1)},     // No pt, and no mass.
      {{0, 0, 1, 5, 2212}, massless(10, 0.3, 0.1)},                        // No pt, but a rapidity.
      {{3, 4, 20, 15, 22}, {3.1, 4.2, 20, 21, 22}, {1, -2, -30, 29, 22}},  // E below |pz|.
      {massless(10, 0, pi - 0.1), massless(8, 0.1, 0.1 - pi), massless(2, 2, pi)},
      {{-5, 0, 1, 6, 22}, {-7, -0.0, 100, 101, 22}},  // phi is pi, and -pi.
      {massless(1e4, 9, 1), massless(1e-4, 9.2, 1.1), massless(3, -11, 1), massless(2, -11.1, 1)}};
  for (const double radius : {0.4, 1.5}) expectFastJets(device, events, radius, 0);
}

CONVOY_TEST(Jets, AMomentumThatIsNoNumberFailsItsEvent) {
  TestJob job(device, "modules.jets = {type = 'ClusterJets', particles = 'source'}");
  job.feed<Particles>("particles", {{massless(1, 1, 1)}, {massless(1, 1, 1), {NAN, 0, 0, 1, 22}}});
  job.keep<Jets>("jets");
  EXPECT_THAT(errorOf(job), HasSubstr("event 1: a particle's momentum is not finite"));
}

CONVOY_TEST(SelectParticles, CutsOnPtEtaAndNeutrinosAndKeepsTheOrder) {
  const ParticleEvents events = readParticles(ttbarSample(), 20);
  TestJob job(
      device,
      "modules.m = {type = 'SelectParticles', particles = 'source', min_pt = 0.7, max_eta = 2.5}");
  job.feed<Particles>("particles", events);
  const auto& selected = job.keep<Particles>("m");
  job.run();

  for (std::size_t event = 0; event < events.size(); ++event) {
    std::vector<Particles::Row> expected = events[event];
    std::erase_if(expected, [](const Particles::Row& row) {
      const fastjet::PseudoJet particle(row.px, row.py, row.pz, row.energy);
      return particle.pt() < 0.7 || std::abs(particle.eta()) > 2.5 ||
             std::set{12, 14, 16}.contains(std::abs(row.pdg_id));
    });
    EXPECT_TRUE(selected[event] == expected) << event;
  }
}

CONVOY_TEST(Jets, TheMainJobWritesTheSameBytesForAnyThreadsAndBatches) {
  const Folder folder;
  std::set<std::string> outputs;
  for (const char* threads : {"1", "2", "8"}) {
    for (const char* batch : {"1", "7", "256", "auto"}) {
      folder.must(fmt::format("convoy run $CONFIG/jets.toml --device {} --threads {} --batch {}",
                              device, threads, batch));
      outputs.insert(folder.read("jets.csv") + folder.read("jet_pt.csv") +
                     folder.read("jet_pt.svg"));
    }
  }
  EXPECT_EQ(outputs.size(), 1U);
  EXPECT_THAT(folder.read("jets.csv"),
              testing::StartsWith("event,pt,rapidity,phi,mass,constituents\n0,"));
}

CONVOY_TEST(Jets, EqualThePublishedOnes) {
  SKIP_WITHOUT_PUBLIC_DATA();
  for (const auto& [algorithm, count] :
       {std::pair("antikt", 772U), {"kt", 765U}, {"cambridge", 729U}}) {
    TestJob job(device, fmt::format(R"(
        source = {{type = "CsvSource", table = "Particles", event_column = "event", files = ["{}/jets/pp13_particles.csv.gz"]}}
        modules.jets = {{type = "ClusterJets", particles = "source", algorithm = "{}", min_pt = 5}})",
                                    publicData().string(), algorithm));
    const auto& jets = job.keep<Jets>("jets");
    job.run();

    auto published =
        numbersIn(contentsOf(publicData() / fmt::format("jets/pp13.{}_r04_pt5.csv", algorithm)));
    std::ranges::sort(published, {}, [](const auto& row) { return std::pair(row[0], -row[1]); });
    ASSERT_EQ(published.size(), count);
    std::size_t next = 0;
    for (std::size_t event = 0; event < jets.size(); ++event) {
      for (const Jets::Row& jet : jets[event]) {
        const std::vector<double>& row = published.at(next++);
        EXPECT_EQ(jets.numbers[event], row[0]);
        EXPECT_NEAR(jet.pt, row[1], 1e-7);
        EXPECT_NEAR(jet.rapidity, row[2], 1e-7);
        EXPECT_NEAR(std::remainder(jet.phi - row[3], 2 * std::numbers::pi), 0, 1e-7);
      }
    }
    EXPECT_EQ(next, count);
  }
}

}  // namespace convoy::test
