#include "support/jobs.hpp"

namespace convoy::test {

TEST(Plugins, TheExamplesAreLoadedOnlyByAJobThatNamesOne) {
  const Folder folder;
  folder.write("in.csv", "px,py,pz,energy\n1,2,3,4\n");
  folder.write("plain.toml", R"(
      source = {type = "CsvSource", files = ["in.csv"], table = "Particles", event_per = "row"}
      modules.out = {type = "CsvWriter", table = "source", file = "out.csv"})");
  const auto loadsExamples = [&](const std::string& flags) {
    const Outcome outcome = folder.run("LD_DEBUG=files convoy run plain.toml " + flags);
    EXPECT_EQ(outcome.status, 0);
    return outcome.err.find("/examples.so") != std::string::npos;
  };
  EXPECT_FALSE(loadsExamples(""));
  EXPECT_TRUE(loadsExamples(R"(--set 'modules.c={type="CheckParticles", particles="source"}')"));
}

TEST(Plugins, AreFoundThroughTheEnvironmentOrTheConfig) {
  const Folder folder;
  folder.must("mkdir mine; cp $MODULES mine/");
  folder.write("plain.toml", "source.type = 'PacedSource'");
  folder.write("listing.toml", "plugins = ['mine/test_modules.so']\nsource.type = 'PacedSource'");
  EXPECT_EQ(folder.run("convoy run plain.toml").status, 2);
  EXPECT_EQ(folder.run("CONVOY_PLUGIN_PATH=mine convoy run plain.toml").status, 0);
  EXPECT_EQ(folder.run("cd mine; convoy run ../listing.toml").status, 0);
}

TEST(Plugins, AUsersTypeHidesOneOfConvoysOwn) {
  const Folder folder;
  folder.write("cut.cpp", R"(
      #include <convoy/producer.hpp>
      struct Cut : convoy::Filter { bool accept(const convoy::Event&) const { return true; } };
      CONVOY_MODULE(Cut, "From before Convoy had one");)");
  EXPECT_THAT(folder.must("convoy describe Cut --plugins cut.cpp"), HasSubstr("Cut: From before"));
}

TEST(Plugins, ThatDoNotFitGetClearRefusals) {
  const Folder folder;
  folder.write("text.so", "no library");
  folder.write("old.cpp",
               "extern \"C\" [[gnu::visibility(\"default\")]] const void* convoyPlugin() { static "
               "const int abi = 0; return &abi; }");
  folder.write("foreign.cpp", "int unrelated() { return 0; }");
  folder.write("broken.cpp", "int broken() { return undeclared; }");
  folder.must("cp $MODULES twin.so");
  const std::vector<std::pair<std::string, std::string>> cases{
      {"text.so", "text.so cannot be loaded as a shared library"},
      {"missing.so", "missing.so does not exist"},
      {"old.cpp", "was built for ABI version 0"},
      {"foreign.cpp", "not a Convoy plugin"},
      {"broken.cpp", "broken.cpp:1:23: error:"},
      {"twin.so --plugins $MODULES", "two module types are named"}};
  for (const auto& [plugin, message] : cases) {
    const Outcome outcome = folder.run("convoy run $CONFIG/dimuon.toml --plugins " + plugin);
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.err, HasSubstr(message));
  }
}

STREAM_TEST(Plugins, ProductsAndExceptionsCrossBetweenCompilers) {
  const Folder folder;
  folder.write("reader.cpp", R"(
      #include <convoy/producer.hpp>
      namespace convoy::test { struct Note { std::string text; }; }
      struct ReadNote : convoy::Sink {
        Input<convoy::test::Note> note{this, "note", "Made by nvcc's code"};
        void write(const convoy::Event& event) const { throw std::range_error(event.read(note).text); }
      };
      CONVOY_MODULE(ReadNote, "Throws a note's text");)");
  folder.write("job.toml", R"(
      plugins = ["reader.cpp"]
      source = {type = "WordSource", events = 1, words = 42}
      modules.fetch = {type = "FetchAll", words = "source"}
      modules.read = {type = "ReadNote", note = "fetch.note"})");
  const Outcome outcome = folder.run("convoy run job.toml --plugins $MODULES --device " + device);
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("module 'read' (ReadNote) failed on event 0: 42\n"));
}

STREAM_TEST(Scenario, TwoStreamsRunFromASourceFileInAConfig) {
  const Folder folder;
  folder.write("two_streams.cu", contentsOf(testFolder() / "modules/two_streams.cu"));
  folder.write("job.toml", R"(
      plugins = ["two_streams.cu"]
      source.type = "TwoRanges"
      modules.low = {type = "AddConstant", words = "source.low", constant = 1}
      modules.high = {type = "AddConstant", words = "source.high", constant = 2}
      modules.sums = {type = "ReportSums", tables = ["low", "high"]})");
  const Outcome outcome = folder.run("convoy run job.toml --quiet --device " + device);
  EXPECT_EQ(outcome.status, 0);
  EXPECT_EQ(outcome.err, "convoy: warning: sums: 10\nconvoy: warning: sums: 54\n");
}

TEST(Plugins, FallingBackFromAGpuIsAWarning_cuda) {
  CONVOY_SKIP_WITHOUT_GPU();
  const Folder folder;
  EXPECT_THAT(
      folder.run("convoy run $CONFIG/jets.toml --devices 99").err,
      HasSubstr("warning: the job runs on the CPU, although there is a GPU: there is no GPU 99"));
}

}  // namespace convoy::test
