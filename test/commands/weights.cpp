// The sums of weights by which a result is normalised.
#include <boost/json.hpp>
#include <fmt/format.h>

#include "support/jobs.hpp"

namespace convoy::test::weights {

/// Event i of 40 has the weight i / 4 - 1 and i % 4 particles, and so the weights sum to 155.
struct Skims : Folder {
  Skims() {
    std::string text = "HepMC::Asciiv3-START_EVENT_LISTING\n";
    for (int event = 0; event < 40; ++event) {
      text += fmt::format("E {} 0 {}\nW {}\nA 0 GenCrossSection {} 0.5\n", event, event % 4,
                          event / 4.0 - 1, 100 + event);
      for (int i = 0; i < event % 4; ++i) text += "P 1 0 11 1 2 3 4 0 1\n";
    }
    write("in.hepmc", text + "HepMC::Asciiv3-END_EVENT_LISTING\n");
    const std::string modules = R"(
        modules.cut = {type = "CountFilter", table = "source", min_rows = 2}
        modules.h5 = {type = "Hdf5Writer", tables = ["source"], when = "cut", file = "skim.h5"})";
    write("first.toml", "source = {type = 'HepMCSource', files = ['in.hepmc']}" + modules);
    write("again.toml", "source.type = 'Hdf5Source'" + modules);
  }

  boost::json::value report(const std::string& name) const {
    return boost::json::parse(read(name));
  }

  /// What a job on these files finds that they stand for.
  boost::json::value sampleOf(const std::string& filesAndFlags) const {
    must("convoy run again.toml --output-dir read --report r.json " + filesAndFlags);
    return report("read/r.json").at("sample");
  }
};

void expectWholeSample(const boost::json::value& sample, int times = 1) {
  EXPECT_EQ(sample.at("events"), 40 * times);
  EXPECT_NEAR(sample.at("sum_w").to_number<double>(), 155 * times, 1e-11);
  EXPECT_NEAR(sample.at("sum_w2").to_number<double>(), 933.75 * times, 1e-11);
  EXPECT_EQ(sample.at("cross_section").to_number<double>(), 139);
  EXPECT_EQ(sample.at("cross_section_error").to_number<double>(), 0.5);
}

TEST(Weights, TheReportAndTheSummaryAreAWeightedCutFlow) {
  const Skims folder;
  for (const std::string flags :
       {"", "--batch 1", "--batch 7 --threads 4", "--resume --piece-events 6"}) {
    const std::string summary = folder.run("convoy run first.toml --report r.json " + flags).err;
    EXPECT_THAT(summary, testing::ContainsRegex("passed +weighted.*\ncut +40 +20 +82.5 "));
    EXPECT_THAT(summary, HasSubstr("whose weights sum to 155; cross-section 139 +- 0.5 pb"));
    const boost::json::value report = folder.report("r.json");
    expectWholeSample(report.at("sample"));
    EXPECT_EQ(report.at_pointer("/modules/source/sum_w").to_number<double>(), 155);
    EXPECT_EQ(report.at_pointer("/modules/h5/sum_w").to_number<double>(), 82.5);
    expectWholeSample(folder.sampleOf("skim.h5"));
  }
}

TEST(Weights, TheSampleSurvivesShardsMergingAndSkimsOfSkims) {
  const Skims folder;
  folder.must(R"(
      for i in 0 1 2; do convoy run first.toml --shard $i/3 --output-dir s$i --report r.json; done
      convoy merge all.json s?/r.json
      convoy merge all.h5 s?/skim.h5
      for i in 0 1 2; do
        convoy run again.toml all.h5 --set modules.cut.min_rows=3 --shard $i/3 --output-dir t$i
      done
      convoy merge twice.h5 t?/skim.h5
      convoy run first.toml --set modules.cut.min_rows=9 --output-dir none)");
  expectWholeSample(folder.report("all.json").at("sample"));
  for (const std::string flags : {"", " --resume --piece-events 3"}) {
    for (const std::string files : {"s?/skim.h5", "all.h5", "twice.h5", "none/skim.h5"})
      expectWholeSample(folder.sampleOf(files + flags));
    expectWholeSample(folder.sampleOf("none/skim.h5 all.h5 none/skim.h5 --force" + flags), 3);
  }
  EXPECT_EQ(folder.sampleOf("all.h5 --skip-events 5 --max-events 10").at("events"), 20);
}

TEST(Weights, PartOfAFileThatIsNoSkimStandsForItself) {
  const Skims folder;
  folder.must("convoy run first.toml --set modules.cut.min_rows=0");
  EXPECT_EQ(folder.sampleOf("skim.h5 --max-events 3").at("sum_w").to_number<double>(), -2.25);
}

TEST(Weights, ASkimOfAnEarlierReleaseHasNoSampleAndPassesNoneOn) {
  const Skims folder;
  fs::copy(testFolder() / "data/release_0.2/whole/out.h5", folder / "old.h5");
  EXPECT_TRUE(folder.sampleOf("old.h5").is_null());
  folder.must("mv read/skim.h5 new.h5");
  EXPECT_TRUE(folder.sampleOf("new.h5").is_null());
}

}  // namespace convoy::test::weights
