/// What earlier releases ran and stored. The files of a release never change.
#include <boost/json.hpp>

#include "coverage/digest.hpp"
#include "support/earlier_csv.hpp"
#include "support/jobs.hpp"

namespace convoy::test {

namespace {

constexpr const char* runAgain = "so its pieces are run again";

}  // namespace

TEST(Releases, AJobThatWasBegunWith01IsResumed) {
  const Folder folder;
  fs::copy(testFolder() / "data/release_0.1", folder / "", fs::copy_options::recursive);
  const std::string command = "convoy run job.toml --resume --on-error skip ";
  EXPECT_THAT(folder.run(command + "--set modules.high.least=301").err, HasSubstr("cannot resume"));

  const Outcome outcome = folder.run(command);
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(outcome.err, HasSubstr(runAgain));
  for (const std::string name : {"out.csv", "heights.csv"})
    EXPECT_EQ(asWrittenThen(folder, name), folder.read("whole/" + name));
  folder.must("convoy merge sum.svg heights.svg whole/heights.svg");
  EXPECT_THAT(folder.read("sum.svg"), HasSubstr(">44 entries<"));

  TestJob job("cpu", "source = {type = 'Hdf5Source', files = ['" + folder / "out.h5" + "']}");
  job.run();
  EXPECT_EQ(job.report().read, 15);
}

namespace {

struct Release02Files : Folder {
  Release02Files() {
    fs::copy(testFolder() / "data/release_0.2", *this / "", fs::copy_options::recursive);
    must("touch -d @1700000000 events.hepmc");
    write("dump.toml", R"(
        source.type = "Hdf5Source"
        modules.a = {type = "CsvWriter", table = "source.particles", file = "a.csv"}
        modules.b = {type = "CsvWriter", table = "source.hot", file = "b.csv"})");
  }

  void expectTheOutputsOfThatRelease() const {
    for (const std::string name : {"out.csv", "spectrum.csv"})
      EXPECT_EQ(asWrittenThen(*this, name), read("whole/" + name));
    const auto dump = [this](const std::string& file) {
      return must("convoy run dump.toml " + file + " && cat a.csv b.csv");
    };
    EXPECT_THAT(dump("whole/out.h5"), HasSubstr("119,8.75,-2,1.5,35,211,"));
    EXPECT_EQ(dump("out.h5"), dump("whole/out.h5"));
    must("convoy merge sum.svg spectrum.svg whole/spectrum.svg");
    EXPECT_THAT(read("sum.svg"), HasSubstr(">80 entries<"));
  }
};

}  // namespace

CONVOY_TEST(Releases, ThePluginAndTheConfigOf02GiveWhatTheyGaveThen) {
  const Release02Files folder;
  folder.must("convoy run job.toml --unique-numbers --on-error skip --device " + device);
  folder.expectTheOutputsOfThatRelease();
}

TEST(Releases, AJobThatWasBegunWith02IsResumed) {
  const Release02Files folder;
  const Outcome outcome =
      folder.run("convoy run job.toml --resume --on-error skip --unique-numbers");
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(outcome.err, HasSubstr(runAgain));
  folder.expectTheOutputsOfThatRelease();
}

namespace {

struct Release03Files : Folder {
  Release03Files() {
    fs::copy(testFolder() / "data/release_0.3", *this / "", fs::copy_options::recursive);
    must("touch -d @1700000000 events.hepmc");
  }

  boost::json::value json(const std::string& name) const { return boost::json::parse(read(name)); }

  /// Compares the outputs of chain.toml with those in the folder "whole".
  void expectTheOutputsOfThatRelease() const {
    for (const std::string name :
         {"out.csv", "hot.csv", "totals.csv", "runs.csv", "count.txt", "spectrum.csv"})
      EXPECT_EQ(asWrittenThen(*this, name), read("whole/" + name)) << name;
    for (const std::string key : {"events", "sample"})
      EXPECT_EQ(json("report.json").at(key), json("whole/report.json").at(key));

    const auto dump = [this](const std::string& file) {
      return must("convoy run dump.toml " + file +
                  " --set modules.hard_csv.table=source.sorted --device cpu --report dump.json"
                  " --set modules.sums_csv.table=source.weights; cat hard.csv sums.csv events.csv");
    };
    const std::string stored = dump("whole/out.h5");
    EXPECT_THAT(stored, AllOf(HasSubstr("\n110,1,29,1,3.5,5,"), HasSubstr("\n119,0.75,2,0.75\n")));
    EXPECT_EQ(json("dump.json").at("sample"), json("whole/report.json").at("sample"));
    EXPECT_EQ(dump("out.h5"), stored);
    EXPECT_EQ(json("dump.json").at("sample"), json("whole/report.json").at("sample"));

    // Both plots are scaled to one cross-section, so joining them leaves the sums as they are.
    must("convoy merge sum.svg spectrum.svg whole/spectrum.svg");
    EXPECT_THAT(read("sum.svg"), HasSubstr("\n32,64,91,13.583077707206124,184.5,60,242,"));
  }

  /// The rows of a CSV file in the folder "stored", followed by the same rows again.
  std::string storedTwice(const std::string& name) const {
    const std::string text = read("stored/" + name);
    return text + text.substr(text.find('\n') + 1);
  }
};

}  // namespace

CONVOY_TEST(Releases, ThePluginAndTheConfigOf03GiveWhatTheyGaveThen) {
  const Release03Files folder;
  folder.must(
      "convoy run job.toml --unique-numbers --on-error skip --report report.json --device " +
      device);
  folder.expectTheOutputsOfThatRelease();
}

TEST(Releases, AJobThatWasBegunWith03IsResumed) {
  const Release03Files folder;
  const std::string command =
      "convoy run resumed.toml --resume --unique-numbers --on-error skip --report report.json ";
  EXPECT_THAT(folder.run(command + "--set modules.calm.limit=56").err, HasSubstr("cannot resume"));

  const Outcome outcome = folder.run(command);
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(outcome.err, HasSubstr(runAgain));
  folder.expectTheOutputsOfThatRelease();
}

TEST(Releases, PiecesOfAnEarlierReleaseAreRunAgainWhateverTheModules) {
  const Folder folder;
  folder.write("job.toml", R"(
      source = {type = "CsvSource", files = ["in.csv"], table = "Words", event_per = "row"}
      modules.d = {type = "Define", columns = {x = "6 / source.word[0]"}}
      modules.out = {type = "CsvWriter", table = "d", file = "out.csv"})");
  folder.write("in.csv", "word\n1\n2\n0\n3\n");
  const std::string command = "convoy run job.toml --resume --piece-events 1 ";
  folder.must(
      command +
      R"(|| rm *.pieces/{code,*/sizes}; sed -i 's/"coverage":"[^"]*",//' *.pieces/*/report.json)");
  EXPECT_THAT(folder.run(command + "--on-error skip").err, HasSubstr(runAgain));
  EXPECT_EQ(folder.read("out.csv"), "event,x\n0,6\n1,3\n3,2\n");
}

TEST(Releases, PiecesThatDrewOtherRandomNumbersAreRunAgain) {
  const Folder folder;
  folder.write("job.toml", R"toml(
      source = {type = "CsvSource", files = ["in.csv"], table = "Words", event_per = "row"}
      modules.d = {type = "Define", columns = {x = "6 / source.word[0] + uniform()"}}
      modules.out = {type = "CsvWriter", table = "d", file = "out.csv"})toml");
  folder.write("in.csv", "word\n1\n2\n0\n3\n");
  const std::string flags = " --unique-numbers --on-error skip";
  folder.must(
      "convoy run job.toml --resume --piece-events 1 || convoy run job.toml --resume "
      "--piece-events 1" +
      flags);
  folder.must("convoy run job.toml --output-dir whole" + flags);
  EXPECT_EQ(folder.read("out.csv"), folder.read("whole/out.csv"));
}

TEST(Releases, PiecesOfALibraryThatHasBeenRebuiltAreRunAgain) {
  const Folder folder;
  folder.write("p.cpp", R"(#include <convoy/producer.hpp>
int k();
CONVOY_TABLE(Values, (int, v));
struct Constant : convoy::Producer {
  Output<Values> out{this, "values", ""};
  void produce(convoy::Event& event) const {
    if (event.number() == 2 && std::getenv("FAIL")) throw 1;
    event.create(out, 1).v[0] = k();
  }
};
CONVOY_MODULE(Constant, "");)");
  folder.write("job.toml", R"(
      source = {type = "WordSource", events = 3}
      modules.k.type = "Constant"
      modules.out = {type = "CsvWriter", table = "k", file = "out.csv"})");
  const auto build = [](const std::string& k) {
    return "echo 'int k() { return " + k + "; }' | ${CXX:-g++} -xc++ - -shared -o libk.so; ";
  };
  folder.write("build.toml", "plugins = [{sources = ['p.cpp'], libraries = ['libk.so']}]");
  folder.must(build("1") + "convoy check build.toml || cp ../cache/convoy/*/*.so p.so");
  const std::string run = "convoy run job.toml --plugins p.so --resume --piece-events 1";
  EXPECT_EQ(folder.run("FAIL=1 " + run).status, 1);
  EXPECT_THAT(folder.run(build("1") + "FAIL=1 " + run).err, HasSubstr("2 events are done"));
  EXPECT_THAT(folder.run(build("2") + run).err, HasSubstr(runAgain));
  EXPECT_EQ(folder.read("out.csv"), "event,v\n0,2\n1,2\n2,2\n");
}

CONVOY_TEST(Releases, TheExpressionsAndHistogramsOf03GiveWhatTheyGaveThen) {
  const Release03Files folder;
  folder.must("convoy run skim.toml --device " + device);
  for (const std::string name : {"hard.csv", "sums.csv", "events.csv", "energy.csv", "map.csv"})
    EXPECT_EQ(asWrittenThen(folder, name), folder.read("stored/" + name)) << name;
}

TEST(Releases, TheHdf5FileOf03IsReadWholeAndJoinedWithANewOne) {
  const Release03Files folder;
  folder.must(R"(
      convoy run dump.toml stored/skim.h5 --device cpu --output-dir old --report report.json
      convoy run skim.toml --device cpu --seed 1
      convoy merge both.h5 stored/skim.h5 skim.h5 --force  # That job had more writers.
      convoy run dump.toml both.h5 --device cpu --output-dir both --report report.json)");
  for (const std::string name : {"hard.csv", "sums.csv", "events.csv"}) {
    EXPECT_EQ(asWrittenThen(folder, "old/" + name), folder.read("stored/" + name));
    EXPECT_EQ(asWrittenThen(folder, "both/" + name), folder.storedTwice(name));
  }
  EXPECT_EQ(folder.json("old/report.json").at("sample"),
            folder.json("stored/report.json").at("sample"));
  EXPECT_EQ(folder.json("both/report.json").at("sample"),
            boost::json::parse(R"({"events": 24, "sum_w": 19.5, "sum_w2": 31.875})"));
}

TEST(Releases, TheCsvFileOf03IsReadWholeAndJoinedWithANewOne) {
  const Release03Files folder;
  folder.write("read.toml", R"(
      source = {type = "CsvSource", table = "Particles", event_column = "event"}
      modules.csv = {type = "CsvWriter", table = "source", file = "read.csv"})");
  EXPECT_EQ(folder.must("convoy run read.toml stored/hard.csv --device cpu; cat read.csv"),
            folder.must("cut -d, -f1-6 stored/hard.csv"));

  folder.must("convoy run skim.toml --device cpu");
  EXPECT_THAT(folder.run("convoy merge both.csv stored/hard.csv hard.csv").err,
              HasSubstr("stored/hard.csv has none"));
  EXPECT_EQ(
      folder.must("convoy merge both.csv stored/hard.csv hard.csv --force; cut -d, -f1-8 both.csv"),
      folder.storedTwice("hard.csv"));
}

TEST(Releases, TheHistogramsOf03AreAddedToNewOnes) {
  const Release03Files folder;
  folder.must(R"(
      convoy run skim.toml --device cpu
      convoy run skim.toml particles.csv particles.csv --force --device cpu --output-dir twice
      for name in {energy,map}.{csv,svg}; do convoy merge both_$name stored/$name $name; done
      convoy plot overlay.svg stored/energy.svg stored/energy.csv --label Plot --label Table)");
  for (const std::string name : {"energy.csv", "energy.svg", "map.csv", "map.svg"})
    EXPECT_EQ(folder.readBins("both_" + name), folder.readBins("twice/" + name)) << name;
  EXPECT_THAT(folder.read("both_energy.csv"), HasSubstr("\n20,24,18,7.0710678118654755,50,8,11,"));
  EXPECT_THAT(folder.read("overlay.svg"), AllOf(HasSubstr(">Plot<"), HasSubstr(">Table<")));
}

TEST(Releases, TheReportOf03IsAddedToANewOneThatHasAllItsKeys) {
  const Release03Files folder;
  folder.must(R"(
      convoy run skim.toml --device cpu --report new.json
      convoy merge both.json stored/report.json new.json)");
  const boost::json::value both = folder.json("both.json");
  EXPECT_EQ(both.at_pointer("/events/read"), 24);
  EXPECT_EQ(both.at_pointer("/sample/sum_w"), 19.5);
  EXPECT_EQ(both.at_pointer("/modules/busy/passed"), 18);
  EXPECT_EQ(both.at_pointer("/modules/busy/sum_w"), 15.0);

  const boost::json::value stored = folder.json("stored/report.json");
  const boost::json::value current = folder.json("new.json");
  for (const char* object : {"", "/peak_bytes", "/limited_by", "/cards/0", "/modules/busy"}) {
    for (const auto& member : stored.at_pointer(object).as_object())
      EXPECT_TRUE(current.at_pointer(object).as_object().contains(member.key())) << member.key();
  }
}

TEST(Releases, ThePlainCudaOf03CompilesAndItsConfigIsValid) {
  if (!builtWithCuda()) GTEST_SKIP() << "this Convoy was built without CUDA";
  const Outcome outcome = Release03Files().run("convoy check cuda.toml");
  EXPECT_EQ(outcome.status, 0) << outcome.err;
}

TEST(Releases, ThePlainCudaOf03RunsOnBothStreams_cuda) {
  CONVOY_SKIP_WITHOUT_GPU();
  const Release03Files folder;
  folder.must("convoy run cuda.toml --device cuda --batch 4 --report report.json");
  EXPECT_EQ(folder.read("shares.csv"),
            "event,share\n1,0.25\n1,0.75\n2,1\n3,0.25\n3,0.25\n3,0.125\n3,0.0625\n3,0.3125\n"
            "4,0.5\n4,0.5\n");
  EXPECT_EQ(folder.read("levels.csv"),
            "event,level\n1,10.25\n1,11.75\n2,21\n3,30.25\n3,31.25\n3,32.125\n3,33.0625\n"
            "3,34.3125\n4,40.5\n4,41.5\n");
  const boost::json::value report = folder.json("report.json");
  for (const boost::json::value& call : report.at("unmerged").as_array())
    EXPECT_NE(call.at("module"), "shares") << call;
}

// A job is resumed only with the same source files, and those must not include Convoy's headers.
TEST(Releases, APluginsIdentityIsThatOfTheUsersOwnFiles) {
  const Folder folder;
  folder.write("p.cpp", "#include <convoy/error.hpp>\n");
  folder.run("convoy list --plugins p.cpp");
  EXPECT_THAT(folder.must("ls ../cache/convoy/*"),
              HasSubstr("source-" + detail::Digest().add(folder.read("p.cpp")).hex() + "."));
}

}  // namespace convoy::test
