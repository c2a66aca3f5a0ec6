#include <fmt/format.h>

#include "support/jobs.hpp"

namespace convoy::test::hepmc_weights {

CONVOY_TABLE(Codes, (std::int32_t, pdg_id));

/// A listing of HepMC3 with one event for each of `values`.
std::string version3(const std::string& names, const std::vector<std::string>& values) {
  std::string text = "HepMC::Asciiv3-START_EVENT_LISTING\n";
  if (!names.empty()) text += "W " + names + "\n";
  for (int number = 0; const std::string& weights : values)
    text += fmt::format("E {} 0 1\nW {}\nP 1 0 11 1 2 3 4 0 1\n", number++, weights);
  return text + "HepMC::Asciiv3-END_EVENT_LISTING\n";
}

std::string version2(const std::string& names, const std::string& values) {
  return "HepMC::IO_GenEvent-START_EVENT_LISTING\nE 1 0 0 0 0 0 0 1 0 0 0 " + values + "\n" +
         names +
         "\nC 12.5 0.5\nV -1 0 0 0 0 0 0 1 0\nP 1 11 1 2 3 4 0 1 0 0 0 0\n"
         "HepMC::IO_GenEvent-END_EVENT_LISTING\n";
}

struct Read {
  explicit Read(const std::string& text, const std::vector<std::string>& settings = {}) {
    const Folder folder;
    TestJob job("cpu",
                "source = {type = 'HepMCSource', files = ['" + folder.write("in", text) + "']}");
    for (const std::string& setting : settings) job.set(setting);
    job.watch<Codes>("source",
                     [&](const Event& event, const auto&) { weights.push_back(event.weight()); });
    error = errorOf(job);
    warnings = job.warnings();
  }

  std::vector<double> weights;
  std::vector<std::string> warnings;
  std::string error;
};

TEST(HepMCWeights, TheNominalOneIsFoundByItsNameWhereverItStands) {
  for (const std::string& text :
       {version3("MUR2\\|Weight\\|MUR05", {"9 2 nan"}), version3("MUR2 DEFAULT", {"9 2"}),
        version3("mur=2 muf=1\\|nominal", {"9 2"}), version3("a\\|\\|b", {"9 2 8"}),
        version3(R"(\|a\|\|0\|)", {"9 2"}), version3("any name", {"2"}), version3("", {"2"}),
        version2(R"(N 3 "MEWeight" "NTrials" "Weight")", "3 0.001 7 2"),
        version2("N 2 \"\nmur=2\n\" \"\"", "2 9 2")}) {
    const Read read(text);
    EXPECT_THAT(read.weights, ElementsAre(2)) << text << read.error;
    EXPECT_THAT(read.warnings, ElementsAre()) << text;
  }
}

TEST(HepMCWeights, AGuessGetsOneWarningThatTheKeyEnds) {
  const std::vector<std::string> values(50, "3 4");
  for (const auto& [names, second] : {std::pair("up\\|down", "down"),
                                      {"", "1"},
                                      {"a\\|b\\|c", "1"},
                                      {"Weight\\|Default", "Default"}}) {
    const Read guessed(version3(names, values), {"job.batch=3"});
    EXPECT_THAT(guessed.weights, AllOf(testing::SizeIs(50), testing::Each(3)));
    EXPECT_THAT(guessed.warnings, ElementsAre(HasSubstr("the key 'weight' chooses among")));
    const Read chosen(version3(names, values), {fmt::format("source.weight='{}'", second)});
    EXPECT_THAT(chosen.weights, AllOf(testing::SizeIs(50), testing::Each(4)));
    EXPECT_THAT(chosen.warnings, ElementsAre());
  }
  EXPECT_THAT(Read(version3("up\\|down", values), {"source.weight=Up"}).error,
              HasSubstr("in:3: the event has no weight 'Up'; it has 'up', 'down'"));
}

TEST(HepMCWeights, NamesMayChangeBetweenEventsButNotUnderSlices) {
  const std::string first = version3("a\\|Weight", {"9 2"}),
                    second = version3("Weight\\|a", {"3 9"});
  const std::string spliced =
      first.substr(0, first.rfind("HepMC::")) + second.substr(second.find("W Weight"));
  for (const std::string& text : {first + second, spliced}) {
    EXPECT_THAT(Read(text).weights, ElementsAre(2, 3));
    EXPECT_THAT(Read(text, {"job.slice=0/2"}).error, HasSubstr("changes the names of its weights"));
  }
  EXPECT_THAT(Read(first + first, {"job.slice=0/2"}).weights, ElementsAre(2));
  EXPECT_THAT(Read(version3("a\\|Weight", {"9 1", "9 2", "9 3", "9 4"}), {"job.slice=1/2"}).weights,
              ElementsAre(3, 4));
}

TEST(HepMCWeights, AllWeightsAndTheCrossSectionAreProducts) {
  const Folder folder;
  std::string text = version3("MUR=1/2\\|MUR=1.2\\|0", {"1 2 3", "4 inf 6"});
  text.insert(text.rfind("P 1"), "A 0 GenCrossSection 10 1 -1 -1 20 2 30 3\n");
  folder.write("a", text);
  folder.write("b", version2(R"(N 3 "0" "MUR=1.2" "MUR=1/2")", "3 9 8 7"));
  folder.write("job.toml", R"(
      source = {type = "HepMCSource", files = ["a", "b"]}
      modules.weights = {type = "CsvWriter", table = "source.weights", file = "w.csv"}
      modules.sigma = {type = "CsvWriter", table = "source.cross_section", file = "x.csv"})");
  folder.must("convoy run job.toml");
  EXPECT_EQ(
      folder.read("w.csv"),
      "event,MUR_1_2,MUR_1_2_2,w0,weight,event_series\n0,1,2,3,3,0\n1,4,inf,6,6,0\n1,7,8,9,9,1\n");
  EXPECT_EQ(folder.read("x.csv"),
            "event,value,error,weight,event_series\n1,30,3,6,0\n1,12.5,0.5,9,1\n");

  folder.must(R"(cat b | convoy run job.toml - --set 'source.keep_weights=["MUR=1.2"]')");
  EXPECT_EQ(folder.read("w.csv"), "event,MUR_1_2,weight\n1,8,9\n");
  folder.write("b", version2(R"(N 1 "0")", "1 9"));
  EXPECT_THAT(folder.run("convoy run job.toml").err,
              HasSubstr("b:2: the event has no weight 'MUR=1/2'; it has '0'"));
}

}  // namespace convoy::test::hepmc_weights
