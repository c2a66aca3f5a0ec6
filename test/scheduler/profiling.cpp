#include "support/jobs.hpp"

namespace convoy::test {

STREAM_TEST(Profiling, EachLaunchIsInTheRangeOfItsOwnModule) {
  TestJob job = makeJob(
      device, "job.batch = 4\nmodules.sink = {type = 'PacedSink', table = 'step3'}\n" + chainOf(3));
  const Spy& spy = addSpy(job, device);
  job.feed<Words>("words", randomWords(4, 1, 10));
  job.run();

  std::vector<std::string> launchedIn;
  for (const Spy::Call& call : spy.calls) {
    if (call.what == "stepWord") launchedIn.push_back(call.range);
  }
  EXPECT_THAT(launchedIn, ElementsAre("step1", "step2", "step3"));
  EXPECT_THAT(spy.ranges, ElementsAre("download of step3.words", "sink", "source", "step1", "step2",
                                      "step3", "upload of source.words"));
}

// The benchmark of what the accounts cost relies on this.
TEST(Profiling, WithoutAccountsNothingIsTimedOrNamed) {
  TestJob job = makeJob("simulated", chainOf(1));
  job.convoySetup().accounts = false;
  const std::string kind = "simulated";
  const Spy& spy = addSpy(job, kind);
  const WordEvents input = randomWords(20, 1, 10);
  job.feed<Words>("words", input);
  const WordEvents& output = job.keep<Words>("step1");
  job.run();

  EXPECT_EQ(output, stepped(input, {1}));
  EXPECT_THAT(spy.ranges, ElementsAre());
  EXPECT_EQ(spy.timedGuards, 0);
  EXPECT_EQ(statsOf(job, "step1").hostSeconds, 0);
}

}  // namespace convoy::test
