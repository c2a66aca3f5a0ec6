/// What earlier releases ran and stored. The files of a release never change.
#include "base/digest.hpp"
#include "support/jobs.hpp"

namespace convoy::test {

TEST(Releases, AJobThatWasBegunWith01IsResumed) {
  const Folder folder;
  fs::copy(testFolder() / "data/release_0.1", folder / "", fs::copy_options::recursive);
  const std::string command = "convoy run job.toml --resume --on-error skip ";
  EXPECT_THAT(folder.run(command + "--set modules.high.least=301").err, HasSubstr("cannot resume"));

  const Outcome outcome = folder.run(command);
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(outcome.err, HasSubstr("resuming: 8 events are done"));
  for (const std::string name : {"out.csv", "heights.csv"})
    EXPECT_EQ(folder.read(name), folder.read("whole/" + name));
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

  /// To 0.2, a plugin's identity was the digest of all that it includes but Convoy's and the
  /// system's headers. With nvcc that takes in CUDA's, so the stored one holds for one toolkit.
  void adaptManifestToThisCompiler() const {
    std::istringstream files(must(R"(
        convoy list --plugins plugin.cu >/dev/null
        grep -v /include/convoy/ ../cache/convoy/*/used)"));
    detail::Digest digest;
    for (std::string file; files >> file;) digest.add(contentsOf(file));
    must("sed -i 's/source-.*/source-" + digest.hex() + "/' out.csv.pieces/manifest");
  }

  void expectTheOutputsOfThatRelease() const {
    for (const std::string name : {"out.csv", "spectrum.csv"})
      EXPECT_EQ(read(name), read("whole/" + name));
    const auto dump = [this](const std::string& file) {
      return must("convoy run dump.toml " + file + " && cat a.csv b.csv");
    };
    EXPECT_THAT(dump("whole/out.h5"), HasSubstr("119,8.75,-2,1.5,35,211\n"));
    EXPECT_EQ(dump("out.h5"), dump("whole/out.h5"));
    must("convoy merge sum.svg spectrum.svg whole/spectrum.svg");
    EXPECT_THAT(read("sum.svg"), HasSubstr(">80 entries<"));
  }
};

}  // namespace

CONVOY_TEST(Releases, ThePluginAndTheConfigOf02GiveWhatTheyGaveThen) {
  const Release02Files folder;
  folder.must("convoy run job.toml --on-error skip --device " + device);
  folder.expectTheOutputsOfThatRelease();
}

TEST(Releases, AJobThatWasBegunWith02IsResumed) {
  const Release02Files folder;
  folder.adaptManifestToThisCompiler();
  const Outcome outcome = folder.run("convoy run job.toml --resume --on-error skip");
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(outcome.err, HasSubstr("resuming: 10 events are done"));
  folder.expectTheOutputsOfThatRelease();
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
