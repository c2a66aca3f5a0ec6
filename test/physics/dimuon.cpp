#include <convoy/muon_pairs.hpp>

#include "support/jobs.hpp"

namespace convoy::test {

CONVOY_TEST(Dimuon, OppositePairsGetTheirMass) {
  TestJob job(device, R"(
      modules.opposite = {type = "OppositeCharges", pairs = "source"}
      modules.mass = {type = "DimuonMass", pairs = "source", when = "opposite"})");
  job.feed<MuonPairs>("pairs",
                      {{{5, 3, 0, 4, 1, 5, -3, 0, 4, 1}}, {{5, 3, 0, 4, 1, 5, -3, 0, 4, -1}}});
  const auto& masses = job.keep<Masses>("mass");
  job.run();

  EXPECT_THAT(masses.numbers, ElementsAre(1));
  EXPECT_THAT(masses[0], ElementsAre(Masses::Row{6}));
}

CONVOY_TEST(Dimuon, TheShippedConfigPeaksAtTheZ) {
  const Folder folder;
  folder.must("convoy run $CONFIG/dimuon.toml --device " + device);
  const auto bins = numbersIn(folder.read("z_peak.csv"));
  const auto peak = std::ranges::max(bins, {}, [](const auto& bin) { return bin[2]; });
  EXPECT_NEAR(peak[0] + 0.5, 91.2, 1);
}

CONVOY_TEST(Dimuon, MassesMatchThePublishedColumn) {
  SKIP_WITHOUT_PUBLIC_DATA();
  const Folder folder;
  const std::string file = publicData() / "dimuon/Zmumu_Run2011A_masses.csv.gz";
  folder.must("convoy run $CONFIG/dimuon.toml '" + file + "' --device " + device);

  auto published = numbersIn(folder.must("zcat '" + file + "'"));
  ASSERT_EQ(published.size(), 10'851U);
  std::erase_if(published, [](const auto& row) { return row[10] == row[19]; });
  const auto masses = numbersIn(folder.read("masses.csv"));
  ASSERT_EQ(masses.size(), published.size());
  for (std::size_t i = 0; i < masses.size(); ++i) {
    EXPECT_EQ(masses[i][0], published[i][1]);
    EXPECT_NEAR(masses[i][1], published[i][20], 0.01);
  }
}

}  // namespace convoy::test
