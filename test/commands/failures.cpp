#include <csignal>

#include "commands/faulty_job.hpp"

namespace convoy::test {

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

TEST(Failure, AReplayTouchesNoOutputAndIgnoresTheConfigsPieces) {
  const Folder folder;
  const std::string command =
      faultyJob(folder, "trap") +
      "--device simulated --set modules.csv.file=$PWD/out.csv --report $PWD/r.json --set "
      "job.shard=1/2 --set job.resume=true --set modules.bad.at=177 --set source.type=WordSource "
      "--set source.words=1";
  const std::string message = folder.run(command).err;
  folder.write("out.csv", "earlier");
  const std::set<std::string> names = folder.names();
  const std::string replay = message.substr(message.rfind("convoy run"));

  EXPECT_THAT(folder.run(replay).err, HasSubstr("module 'bad' (Misbehave) failed on event 177"));
  folder.must("export TMPDIR=$PWD; " + replay.substr(0, replay.size() - 1) +
              " --set modules.bad.how=none");
  EXPECT_EQ(folder.read("out.csv"), "earlier");
  EXPECT_EQ(folder.names(), names);
}

TEST(Failure, AnErrorIsToldEvenIfAnotherEventIsStuck) {
  const Folder folder;
  folder.write("job.toml", R"(
      job = {batch = 1, threads = 2, timeout = 1}
      source.type = "PacedSource"
      modules.bad.type = "AwaitForever"
      modules.sink = {type = "PacedSink", table = "bad"})");
  const Outcome outcome = folder.run("convoy run job.toml --plugins $MODULES");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, AllOf(HasSubstr("failed on event 0: as asked"),
                                 HasSubstr("has waited for more than the timeout")));

  const pid_t job =
      folder.start("exec convoy run job.toml --plugins $MODULES --timeout 1000 2>log");
  EXPECT_TRUE(eventually([&] {
    return folder.names().contains("log") &&
           folder.read("log").find("failed on event 0: as asked") != std::string::npos;
  }));
  kill(job, SIGKILL);
  folder.wait(job);
}

TEST(Failure, AHookThatOutlastsTheTimeoutIsNamedAndLeftToFinish) {
  const Folder folder;
  const Outcome outcome =
      folder.run(faultyJob(folder, "slow_begin") + "--device cpu --max-events 0 --timeout .5");
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.err,
              HasSubstr("'bad' (Misbehave) is taking more than the timeout of 0.5 s at the start"));
}

}  // namespace convoy::test
