// The cross-section that a sample gets from its generator's estimates.
#include <fmt/format.h>

#include "support/samples.hpp"

namespace convoy::test::cross_sections {

TEST(CrossSections, FilesGiveTheirWeightedMeanInAnyOrder) {
  const BinningFolder folder("cross_section = 'sample'");
  folder.write("a", toyHepMC(numbered(9), "100 10"));
  folder.write("b", toyHepMC(numbered(1), "110 30"));
  const double mean = 20 / (18 / 100.0 + 2 / 110.0);
  folder.must("cat a b >ab; cat b a | gzip >ba.gz");
  for (const std::string arguments :
       {"a b", "b a", "b a --resume --piece-events 2", "ab", "ba.gz",
        "ab --resume --piece-events 2", "ba.gz --resume --piece-events 1"}) {
    folder.must("convoy run h.toml " + arguments);
    EXPECT_NEAR(folder.sumW(), mean, 1e-12) << arguments;
  }
  folder.must(R"(for file in a b; do convoy run h.toml $file --output-dir of_$file; done
                 convoy merge all.csv of_b/h.csv of_a/h.csv)");
  EXPECT_NEAR(folder.sumW("all.csv"), mean, 1e-12);
  folder.must(
      R"(for i in 0 1 2; do convoy run h.toml ab --shard $i/3 --piece-events 2 --output-dir $i; done
                 convoy merge shards.csv {2,0,1}/h.csv)");
  EXPECT_NEAR(folder.sumW("shards.csv"), mean, 1e-12);
}

TEST(CrossSections, PiecesOfJoinedRunsGiveTheMeanWhateverTheEventsSayOnTheWay) {
  const BinningFolder folder("cross_section = 'sample'");
  const auto listing = [](const std::vector<std::string>& estimates) {
    std::string text = "HepMC::Asciiv3-START_EVENT_LISTING\n";
    for (int number = 0; const std::string& estimate : estimates) {
      text += fmt::format("E {} 0 1\nW 2\n{}P 1 0 22 1 0 0 1 0 1\n", number++,
                          estimate.empty() ? "" : "A 0 GenCrossSection " + estimate + "\n");
    }
    return text + "HepMC::Asciiv3-END_EVENT_LISTING\n";
  };
  folder.write("in", listing({"100 5", "", "", "", ""}) + listing({"30 1", "60 1", "110 5", ""}));
  for (const int events : {1, 2, 3, 6, 9}) {
    folder.must(fmt::format("convoy run h.toml in --resume --piece-events {}", events));
    EXPECT_NEAR(folder.sumW(), 18 / (10 / 100.0 + 8 / 110.0), 1e-12) << events;
  }
  folder.write("none", listing({"", ""}));
  for (const std::string flags : {"", "--resume"})
    EXPECT_THAT(folder.refusal("convoy run h.toml none " + flags), HasSubstr("no cross-section"));
}

TEST(CrossSections, FilesThatBeginFarApartAreJudgedByTheirLastEstimates) {
  const BinningFolder folder("cross_section = 'sample'");
  folder.write("in", toyHepMC(numbered(2), "100 1"));
  folder.must(
      R"(sed '0,/100 1/s//130 2/' in >a; sed '0,/100 1/s//80 2/' in >b; convoy run h.toml a b)");
  EXPECT_NEAR(folder.sumW(), 100, 1e-12);
}

TEST(CrossSections, TheLastEstimateOfAUsersSourceHoldsForAllOfItsPieces) {
  const Folder folder;
  folder.write("job.toml", R"(
      source = {type = "RefiningSource"}
      job = {plugins = ["../test_modules.so"], report = "r.json"})");
  for (const std::string command :
       {"convoy run job.toml", "convoy run job.toml --resume",
        "for i in 0 1; do convoy run job.toml --shard $i/2 --output-dir $i; done; "
        "convoy merge r.json {1,0}/r.json"}) {
    folder.must("rm -f r.json; " + command);
    EXPECT_THAT(folder.read("r.json"), HasSubstr(R"("cross_section":4E0,)")) << command;
  }
  EXPECT_THAT(folder.run("convoy merge twice.json {0,0,1}/r.json").err, HasSubstr("twice"));

  folder.must("for i in 0 3; do convoy run job.toml --part $i --resume --output-dir part$i; done");
  EXPECT_THAT(folder.run("convoy merge parts.json part?/r.json").err,
              HasSubstr("different processes"));

  folder.must(R"(for scale in 1 9; do echo $scale >in
      convoy run job.toml --set source.scale=in --resume --output-dir of_$scale; done)");
  EXPECT_THAT(folder.run("convoy merge both.json of_{1,9}/r.json").err,
              HasSubstr("different processes"));
}

TEST(CrossSections, AChosenWeightHasItsOwn) {
  const BinningFolder folder("cross_section = 'sample'");
  const std::vector<ToyEvent> events{{0, "1 1.5"}, {1, "3 3.5"}};
  for (const auto& [given, expected] :
       {std::pair("100 1 -1 -1", 125), {"100 1 -1 -1 100 1", 125}, {"100 1 -1 -1 130 2", 130}}) {
    folder.write("in", toyHepMC(events, given, "Default Up"));
    folder.must("convoy run h.toml in --set source.weight=Up");
    EXPECT_NEAR(folder.sumW(), expected, 1e-12) << given;
  }
  // The first pair is the first weight's if the nominal one has another.
  for (const auto& [given, expected] : {std::pair("100 1 -1 -1", 80), {"90 1 -1 -1 100 1", 90}}) {
    folder.write("in", toyHepMC(events, given, "Down Default"));
    folder.must("convoy run h.toml in --set source.weight=Down");
    EXPECT_NEAR(folder.sumW(), expected, 1e-12) << given;
  }
}

TEST(CrossSections, DifferentProcessesAreRefusedWhereverTheyMeet) {
  const BinningFolder folder("cross_section = 'sample'", skimming);
  folder.write("a", toyHepMC(numbered(5), "1000 1"));
  folder.write("b", toyHepMC(numbered(5), "5 1"));
  folder.write("c", toyHepMC(numbered(5), "5 0"));
  folder.must(
      "for file in a b; do convoy run h.toml $file --output-dir $file. --report r.json; done");
  for (const std::string& command : std::vector<std::string>{
           "convoy run h.toml a b", "cat a b >ab; convoy run h.toml ab",
           "convoy run h.toml ab --resume --piece-events 2", "convoy run h.toml a c",
           "convoy run h.toml c a --resume", "convoy merge all.csv {a,b}./h.csv",
           "convoy merge all.h5 {a,b}./skim.h5", "convoy merge all.json {a,b}./r.json",
           std::string(ofSkims) + "{a,b}./skim.h5"}) {
    EXPECT_THAT(folder.refusal(command), HasSubstr("different processes")) << command;
    EXPECT_EQ(folder.run(command + " --force").status, 0) << command;
  }
}

}  // namespace convoy::test::cross_sections
