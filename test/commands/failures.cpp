#include <csignal>
#include <fmt/format.h>

#include "support/jobs.hpp"

namespace convoy::test {
namespace {

/// Writes job.toml, and returns the command that runs it.
std::string faultyJob(const Folder& folder, const std::string& how = "none") {
  folder.write("job.toml", R"(
      source = {type = "PacedSource", events = 200}
      modules.good = {type = "MultiplyAdd", words = "source"}
      modules.bad = {type = "Misbehave", words = "good", at = [77], how = ")" +
                               how + R"("}
      modules.csv = {type = "CsvWriter", table = "bad", file = "out.csv"})");
  return "convoy run job.toml --plugins $MODULES ";
}

bool hasStarted(const Folder& folder) {
  return std::ranges::any_of(folder.names(),
                             [](const std::string& name) { return name.ends_with(".tmp"); });
}

}  // namespace

CONVOY_TEST(Failure, Exits1AndLeavesAnEarlierOutputAsItWas) {
  for (const char* how :
       {"begin", "before", "int", "forget", "overflow", "check", "threads", "end"}) {
    const Folder folder;
    folder.write("out.csv", "earlier");
    const Outcome outcome = folder.run(faultyJob(folder, how) + "--quiet --device " + device);
    EXPECT_EQ(outcome.status, 1) << how;
    EXPECT_THAT(outcome.err, testing::MatchesRegex("convoy: error: module 'bad' [^\n]*\n"));
    EXPECT_EQ(folder.read("out.csv"), "earlier");
    EXPECT_THAT(folder.names(), ElementsAre("job.toml", "out.csv"));
  }
}

STREAM_TEST(Failure, ADeviceFaultPrintsACommandThatNamesModuleAndEvent) {
  for (const char* how : {"wild", "trap"}) {
    const Folder folder;
    const Outcome outcome =
        folder.run("timeout 10 " + faultyJob(folder, how) + "--batch 16 --device " + device);
    EXPECT_EQ(outcome.status, 1);
    ASSERT_THAT(outcome.err, AllOf(HasSubstr("the device failed"),
                                   HasSubstr("in the kernels of 'good', 'bad'")));
    EXPECT_THAT(folder.names(), ElementsAre("job.toml"));

    const Outcome replay = folder.run(outcome.err.substr(outcome.err.rfind("convoy run")));
    EXPECT_EQ(replay.status, 1);
    EXPECT_THAT(replay.err, HasSubstr("module 'bad' (Misbehave) failed on event 77"));
  }
}

TEST(Failure, DebugLetsComputeSanitizerSeeAnOverrun_cuda) {
  CONVOY_SKIP_WITHOUT_GPU();
  const Folder folder;
  const Outcome outcome = folder.run("compute-sanitizer " + faultyJob(folder, "overrun") +
                                     "--device cuda --debug --skip-events 76");
  EXPECT_THAT(outcome.out,
              AllOf(HasSubstr("Invalid __global__ write of size 4"), HasSubstr("writePastTheEnd")));
}

CONVOY_TEST(Failure, AStuckModuleIsNamedWithItsEvent) {
  const Folder folder;
  const Outcome outcome =
      folder.run("timeout 30 " + faultyJob(folder, "hang") + "--timeout 2 --device " + device);
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(
      outcome.err,
      HasSubstr("module 'bad' (Misbehave) has run for more than the timeout of 2 s on event 77"));
  EXPECT_THAT(folder.names(), ElementsAre("job.toml"));
}

STREAM_TEST(Failure, AStuckKernelPrintsACommandThatNamesModuleAndEvent) {
  const Folder folder;
  const Outcome outcome = folder.run(faultyJob(folder, "spin") + "--timeout 2 --device " + device);
  EXPECT_EQ(outcome.status, 1);
  ASSERT_THAT(outcome.err, HasSubstr("work on the device has taken more than the timeout"));
  EXPECT_THAT(
      folder.run(outcome.err.substr(outcome.err.rfind("convoy run"))).err,
      HasSubstr("module 'bad' (Misbehave) has run for more than the timeout of 2 s on event 77"));
}

TEST(Failure, AFullDiskIsReportedByEveryWriter) {
  const Folder folder;
  folder.write("job.toml", "source = {type = 'WordSource', events = 100}");
  for (const std::string writer :
       {"type='CsvWriter', table='source'", "type='Hdf5Writer', tables=['source']",
        "type='Histogram', table='source', column='word', min=0, max=1, bins=5000"}) {
    folder.write("out", "earlier");
    const Outcome outcome = folder.run(
        "ulimit -f 20; convoy run job.toml --set \"modules.w={file='out', " + writer + "}\"");
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.err, HasSubstr("cannot write out: File too large"));
    EXPECT_EQ(folder.read("out"), "earlier");
    EXPECT_THAT(folder.names(), ElementsAre("job.toml", "out"));
  }
  EXPECT_THAT(folder.run(faultyJob(folder) + "--set modules.csv.file=/dev/full").err,
              HasSubstr("No space left on device"));
}

TEST(Failure, AnOutputFolderThatCannotBeWrittenIsFoundAtTheStart) {
  const Folder folder;
  const Outcome outcome = folder.run(faultyJob(folder, "before") + "--output-dir job.toml/sub");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("cannot write job.toml/sub/out.csv"));
}

CONVOY_TEST(Signals, TheFirstLeavesAPrefixMarkedAsPartial) {
  for (const int signal : {SIGINT, SIGTERM}) {
    const Folder folder;
    const pid_t job = folder.start(
        "exec " + faultyJob(folder) +
        "--set source.events=1e9 --set source.seconds=1e-3 --report r.json --device " + device);
    ASSERT_TRUE(eventually([&] { return hasStarted(folder); }));
    std::this_thread::sleep_for(std::chrono::milliseconds(500));
    kill(job, signal);
    EXPECT_EQ(folder.wait(job).status, 128 + signal);

    ASSERT_THAT(folder.names(), ElementsAre("job.toml", "out.partial.csv", "r.partial.json"));
    const auto rows = numbersIn(folder.read("out.partial.csv"));
    EXPECT_THAT(folder.read("r.partial.json"),
                HasSubstr("\"read\":" + std::to_string(rows.size()) + ","));
    for (std::uint32_t i = 0; i < rows.size(); ++i)
      ASSERT_THAT(rows[i], ElementsAre(i, examples::step(i, 1)));
  }
}

TEST(Signals, APartialOutputDoesNotReplaceAnInput) {
  const Folder folder;
  folder.write("job.toml", R"(
      source = {type = "CsvSource", files = ["out.partial.csv"], table = "Words", event_per = "row"}
      modules.slow = {type = "PacedSink", table = "source", seconds = 0.01}
      modules.csv = {type = "CsvWriter", table = "source", file = "out.csv"})");
  const std::string input = folder.must("(echo word; seq 9999) | tee out.partial.csv");
  const pid_t job = folder.start("exec convoy run job.toml --plugins $MODULES");
  ASSERT_TRUE(eventually([&] { return hasStarted(folder); }));
  kill(job, SIGINT);
  EXPECT_EQ(folder.wait(job).status, 130);
  EXPECT_EQ(folder.read("out.partial.csv"), input);
  EXPECT_TRUE(folder.names().contains("out.partial.partial.csv"));
}

TEST(Signals, TheSecondExitsAtOnce) {
  const Folder folder;
  const pid_t job = folder.start("exec " + faultyJob(folder, "hang") + "--device cpu");
  ASSERT_TRUE(eventually([&] { return hasStarted(folder); }));
  for (int count = 0; count < 2; ++count) {
    std::this_thread::sleep_for(std::chrono::milliseconds(500));
    kill(job, SIGINT);
  }
  EXPECT_EQ(folder.wait(job).status, 130);
  EXPECT_THAT(folder.names(), Not(testing::Contains(testing::StartsWith("out"))));
}

CONVOY_TEST(OneCpu, PipelinesEndWithOneThreadAndWithEight) {
  const Folder folder;
  for (const std::string config : {"jets", "pixels"}) {
    for (const char* threads : {"1", "8"}) {
      folder.must(fmt::format(R"(
          cpu=$(taskset -pc $$ | grep -o '[0-9]*$')
          timeout 100 taskset -c $cpu convoy run $CONFIG/{0}.toml --batch 2 --device {1} --threads {2} --output-dir {2})",
                              config, device, threads));
    }
  }
  EXPECT_EQ(folder.read("1/jets.csv"), folder.read("8/jets.csv"));
  EXPECT_EQ(folder.read("1/clusters.csv"), folder.read("8/clusters.csv"));
}

}  // namespace convoy::test
