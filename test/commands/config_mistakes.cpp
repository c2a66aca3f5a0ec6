#include "support/jobs.hpp"

namespace convoy::test {

TEST(Config, AllMistakesAreReportedTogetherWithLinesAndNearestNames) {
  const Folder folder;
  folder.write("in.hepmc", "never read");
  folder.write("job.toml", R"([job]
thread = 2
[source]
type = "HepMCSource"
files = ["in.hepmc"]
[modules.jets]
type = "ClusterJets"
particles = "sorce"
raduis = 0.4
min_pt = -1
algorithm = 3
[modules.other]
type = "ClusterJet"
[modules.a]
type = "MultiplyAdd"
words = "b"
[modules.b]
type = "MultiplyAdd"
words = "a"
[modules.mixed]
type = "MultiplyAdd"
words = "source.particles"
when = "a"
[modules.csv1]
type = "CsvWriter"
table = "source.particle"
file = "out.csv"
[modules.csv2]
type = "CsvWriter"
table = "source"
file = "./out.csv"
[modules.csv3]
type = "CsvWriter"
table = "source"
file = "in.hepmc"
[modules.h]
type = "Histogram"
table = "source"
column = "enrgy"
min = 0
max = 1
file = "h.csv"
)");
  for (const std::string command : {"run", "check"}) {
    const Outcome outcome = folder.run("convoy " + command + " job.toml");
    EXPECT_EQ(outcome.status, 2);
    for (const char* message :
         {"job.toml:2: job: unknown key 'thread'; did you mean 'threads'?",
          "job.toml:8: jets.particles: no module is labelled 'sorce'; did you mean 'source'?",
          "job.toml:9: jets: unknown key 'raduis'; did you mean 'radius'?",
          "job.toml:10: jets.min_pt: must be a number of at least 0, not -1",
          "job.toml:11: jets.algorithm: must be one of antikt, kt, cambridge, not 3",
          "job.toml:13: other.type: unknown module type 'ClusterJet'; did you mean 'ClusterJets'?",
          "job.toml:19: b.words: the modules form a cycle: a needs b needs a",
          "job.toml:22: mixed.words: needs table Words, but source.particles is table Particles",
          "job.toml:23: mixed.when: module 'a' (MultiplyAdd) is not a filter",
          "job.toml:26: csv1.table: module 'source' (HepMCSource) has no product 'particle'; did "
          "you mean 'particles'?",
          "job.toml:31: csv2.file: ./out.csv is written by 'csv1' too",
          "job.toml:35: in.hepmc is an input of this job",
          "job.toml:39: h.column: table Particles has no column 'enrgy'; did you mean 'energy'?"}) {
      EXPECT_THAT(outcome.err, HasSubstr(message));
    }
  }
  EXPECT_THAT(folder.names(), ElementsAre("in.hepmc", "job.toml"));
}

TEST(Config, BadFilesAndCommandLinesExitWith2AndSayWhy) {
  const Folder folder;
  folder.write("syntax.toml", "[source]\ntype = HepMCSource\n");
  folder.write("empty.toml", "");
  folder.write("large.toml", std::string(5 << 20, '#'));
  folder.write("deep.toml", "a = " + std::string(100'000, '['));
  const std::vector<std::pair<std::string, std::string>> cases{
      {"run syntax.toml", "syntax.toml:2:8: not valid TOML"},
      {"run empty.toml", "there is no [source]"},
      {"run large.toml", "larger than 4 MiB"},
      {"run deep.toml", "deep.toml:1:"},
      {"run missing.toml", "cannot read the config missing.toml: No such file"},
      {"run", "needs a config file"},
      {"rnu", "did you mean 'run'?"},
      {"", "no command is given"},
      {"describe ClusterJet", "did you mean 'ClusterJets'?"},
      {"run $CONFIG/jets.toml missing.hepmc", "missing.hepmc does not exist"},
      {"run $CONFIG/jets.toml 'none*.hepmc'", "no file matches none*.hepmc"},
      {"run $CONFIG/jets.toml --thread 2", "did you mean '--threads'?"},
      {"run $CONFIG/jets.toml --threads many", "job.threads: must be a whole number"},
      {"run $CONFIG/jets.toml --batch 0", "must be auto or a whole number from 1"},
      {"run $CONFIG/jets.toml --device gpu", "cannot be 'gpu'"},
      {"run $CONFIG/jets.toml --memory-budget lots", "such as 500MB"},
      {"compare $CONFIG/jets.toml --against gpu", "--against cannot be 'gpu'"},
      {"run $CONFIG/jets.toml --part 5", "there is no part 5"},
      {"check $CONFIG/jets.toml --resume --trace t.json", "trace cannot be used"},
      {"check $CONFIG/jets.toml --set modules.csv.file=j.csv.gz", "is written as plain text"},
      {"run $CONFIG/jets.toml --shard 3/3", "I from 0 to N - 1"},
      {"run $CONFIG/jets.toml --set modules.jets.radius", "--set takes KEY=VALUE"},
      {"run $CONFIG/jets.toml --set modules.jets.radius=nan",
       "command line: jets.radius: must be a number above 0"}};
  for (const auto& [arguments, message] : cases) {
    const Outcome outcome = folder.run("convoy " + arguments);
    EXPECT_EQ(outcome.status, 2) << arguments;
    EXPECT_THAT(outcome.err, HasSubstr(message));
    EXPECT_EQ(outcome.out, "");
  }
}

TEST(Config, NumbersMayBeTypedInTheUsualWays) {
  const Folder folder;
  EXPECT_EQ(folder
                .run("convoy check $CONFIG/jets.toml --timeout .5 --set job.memory_budget=4e9 "
                     "--set job.batch=1e3")
                .status,
            0);
}

TEST(Config, AnInputThatIsListedTwiceIsRefused) {
  const Folder folder;
  EXPECT_THAT(
      folder
          .run("cp $CONFIG/data/dimuon.csv a.csv; convoy check $CONFIG/dimuon.toml a.csv './a.cs?'")
          .err,
      HasSubstr("source.files: has ./a.csv more than once"));
}

TEST(Config, WithoutAGpuAutoSaysWhyItTookTheCpuAndCudaIsAnError) {
  const Folder folder;
  const std::string command = "CUDA_VISIBLE_DEVICES=-1 convoy run $CONFIG/dimuon.toml";
  const Outcome automatic = folder.run(command);
  EXPECT_EQ(automatic.status, 0);
  EXPECT_THAT(automatic.err, testing::ContainsRegex("running on CPU .auto: .*(CUDA|driver)"));
  const Outcome insisting = folder.run(command + " --device cuda");
  EXPECT_EQ(insisting.status, 2);
  EXPECT_THAT(insisting.err, HasSubstr("cannot use the cuda device"));
}

struct NeedsCuda : CudaProducer {
  DeviceOutput<Words> output{this, "words", "None"};
  void produce(Event& /*event*/, ScopedContext& gpu) const { gpu.create(output, 0); }
};
CONVOY_MODULE(NeedsCuda, "Says that it needs CUDA");

TEST(Config, AModuleThatNeedsCudaIsRefusedOnTheCpu) {
  TestJob job("cpu", "source.type = 'WordSource'\nmodules.m.type = 'NeedsCuda'");
  job.keep<Words>("m");
  EXPECT_THAT(errorOf(job), HasSubstr("test.toml:2: module 'm' (NeedsCuda) needs CUDA"));
}

TEST(Config, ListAndDescribeShowWhatModulesDeclare) {
  const Folder folder;
  EXPECT_THAT(folder.must("convoy list"), testing::ContainsRegex("ClusterJets +device producer"));
  EXPECT_THAT(
      folder.must("convoy describe ClusterJets"),
      AllOf(HasSubstr("a number above 0 and at most 1000; default 0.4"), HasSubstr("pt [GeV]")));
  EXPECT_THAT(folder.must("convoy --help"), HasSubstr("--memory-budget"));
}

TEST(ConfigMistakes, ThousandsOfThemAreAllReportedInAFewWordsEach) {
  const Folder folder;
  const Outcome outcome = folder.run(R"(
      echo 'source.type = "WordSource"' >job.toml
      seq 3000 | sed 's/.*/modules.writer& = {type = "CsvWriter", table = "lost", file = "&.csv"}/' >>job.toml
      echo 'modules.last = {type = "CsvWriter", table = "source", file = "./7.csv"}' >>job.toml
      convoy check job.toml)");
  EXPECT_THAT(outcome.err, AllOf(HasSubstr("3001 mistakes"), HasSubstr("7.csv is written by")));
  EXPECT_LT(outcome.err.size(), 3000U * 100);
}

TEST(Config, AWrongNameInAnExpressionIsToldBesideASourceOfAnUnknownType) {
  const Folder folder;
  folder.write("job.toml", R"(
      source.type = "RotSource"
      modules.cut = {type = "Cut", where = "count(sourge.Jet) >= 3"})");
  const Outcome outcome = folder.run("convoy check job.toml");
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, AllOf(HasSubstr("unknown module type 'RotSource'"),
                                 HasSubstr("no module is labelled 'sourge'")));
}

}  // namespace convoy::test
