#include <fmt/format.h>

#include "support/jobs.hpp"

namespace convoy::test {
namespace {

TestJob misbehaving(const std::string& device, const std::string& how) {
  TestJob job = makeJob(device, fmt::format(R"(
      job = {{batch = 4, threads = 3}}
      modules.slow = {{type = "Stalled", words = "source"}}
      modules.bad = {{type = "Misbehave", words = "slow", how = "{}", at = [3, 9]}})",
                                            how));
  job.feed<Words>("words", randomWords(20, 1, 50));
  return job;
}

/// The ways in which one event can fail, with what the message says.
std::map<std::string, std::string> eventFaults() {
  return {{"before", "as asked"},
          {"after", "as asked"},
          {"await", "as asked"},
          {"int", "an exception of type int"},
          {"forget", "product 'words' was not made"},
          {"twice", "product 'words' was made twice"},
          {"overflow", "past the capacity of table 'words'"},
          {"check", "the check failed"},
          {"threads", "kernel idle is launched with 2048 threads"},
          {"shared", "kernel idle is launched with 1048576 bytes of shared memory"},
          {"stream", "must derive from convoy::CudaProducer"},
          {"merged_stream", "must derive from convoy::CudaProducer"}};
}

}  // namespace

CONVOY_TEST(Errors, StopTheJobNamingModuleEventAndCause) {
  for (const auto& [how, cause] : eventFaults()) {
    TestJob job = misbehaving(device, how);
    job.keep<Words>("bad");
    EXPECT_THAT(errorOf(job),
                AllOf(HasSubstr("module 'bad' (Misbehave) failed on event 3: "), HasSubstr(cause)));
  }
}

CONVOY_TEST(Errors, SkippingDropsOnlyTheFailingEventFromAllOutputs) {
  WordEvents expected = stepped(randomWords(20, 1, 50), {1});
  expected.erase(expected.begin() + 9);
  expected.erase(expected.begin() + 3);
  for (const auto& [how, cause] : eventFaults()) {
    TestJob job = misbehaving(device, how);
    job.set("job.on_error=skip");
    const WordEvents& after = job.keep<Words>("bad");
    const WordEvents& before = job.keep<Words>("slow");
    job.run();

    EXPECT_EQ(after, expected) << how;
    EXPECT_EQ(before, expected) << how;
    const auto& skipped = job.report().skipped;
    ASSERT_EQ(skipped.size(), 2U);
    EXPECT_EQ(skipped[1].number, 9);
    EXPECT_EQ(skipped[1].module, "bad");
    EXPECT_THAT(skipped[1].message, HasSubstr(cause));
  }
}

CONVOY_TEST(Errors, AnEventThatAKernelFailsIsCountedAgainstItsModule) {
  for (const char* how : {"check", "overflow", "before"}) {
    TestJob job = misbehaving(device, how);
    job.set("job.on_error=skip");
    job.set("modules.next={type='MultiplyAdd', words='bad'}");
    job.set("modules.last={type='AwaitingMultiplyAdd', words='next'}");
    job.keep<Words>("last");
    job.run();
    for (const auto& [label, seen, passed] :
         {std::tuple("slow", 20, 20), {"bad", 20, 18}, {"next", 18, 18}, {"last", 18, 18}}) {
      EXPECT_EQ(statsOf(job, label).seen, seen) << how << " " << label;
      EXPECT_EQ(statsOf(job, label).passed, passed) << how << " " << label;
    }
  }
}

TEST(Errors, SkippingStopsAtItsCap) {
  TestJob job = misbehaving("simulated", "before");
  job.set("job.on_error=skip");
  job.set("job.max_errors=1");
  job.keep<Words>("bad");
  EXPECT_THAT(errorOf(job), AllOf(HasSubstr("max_errors"), HasSubstr("event 9")));
}

CONVOY_TEST(Errors, InTheOtherPhasesNameTheirModule) {
  const std::map<std::string, std::string> phases{
      {"modules.bad={type='Unbuildable'}",
       "module 'bad' (Unbuildable) cannot be constructed: as asked"},
      {"modules.bad.how=begin",
       "module 'bad' (Misbehave) failed at the start of the job: as asked"},
      {"modules.bad.how=end", "module 'bad' (Misbehave) failed at the end of the job: as asked"},
      {"source.throw_in_next=7",
       "module 'source' (PacedSource) failed at position 7 of the input: as asked"},
      {"source.throw_in_produce=7",
       "module 'source' (PacedSource) failed on event 7 (by position in the input): as asked"},
      {"modules.sink.throw_at=7", "module 'sink' (PacedSink) failed on event 7: as asked"}};
  for (const auto& [setting, message] : phases) {
    TestJob job = makeJob(device, R"(
        job.batch = 2
        source = {type = "PacedSource", events = 40}
        modules.slow = {type = "Stalled", words = "source"}
        modules.bad = {type = "Misbehave", words = "slow", how = "none"}
        modules.sink = {type = "PacedSink", table = "bad"})");
    job.set(setting);
    EXPECT_THAT(errorOf(job), HasSubstr(message));
  }
}

STREAM_TEST(Errors, WorkInFlightDrainsBeforeTheJobThrows) {
  TestJob job = misbehaving(device, "after");
  Spy& spy = addSpy(job, device);
  std::vector<std::unique_ptr<detail::Guard>> behind;
  spy.after = [&](const Spy::Call& call) {
    call.stream->record(*behind.emplace_back(spy.makeGuard(false)));
  };
  job.keep<Words>("bad");
  EXPECT_THAT(errorOf(job), HasSubstr("as asked"));

  ASSERT_FALSE(behind.empty());
  for (const auto& guard : behind) EXPECT_TRUE(guard->ready());
}

TEST(Errors, ADeviceFaultAtAnyLaunchEndsTheJobWithTheEventsInFlight) {
  for (std::int64_t launch = 0; launch < 24; ++launch) {
    TestJob job = makeJob("simulated", "job.batch = 5\n" + chainOf(3, "AwaitingMultiplyAdd"));
    addDevice(job, openDevice("simulated", {.seed = static_cast<std::uint64_t>(launch),
                                            .faultAtLaunch = launch}));
    job.feed<Words>("words", randomWords(20, 1, 50));
    job.keep<Words>("step3");
    EXPECT_THAT(errorOf(job),
                AllOf(HasSubstr("the device failed"), HasSubstr("'step1', 'step2', 'step3'"),
                      HasSubstr("--debug --skip-events")));
  }
}

TEST(Errors, ABadRawLaunchFailsItsEventAndTheNextIsClean_cuda) {
  CONVOY_SKIP_WITHOUT_GPU();
  TestJob job = makeJob(
      "cuda",
      "job.on_error = 'skip'\nsource.type = 'PacedSource'\nmodules.raw.type = 'BadRawLaunch'");
  const Kept<Words>& output = job.keep<Words>("raw");
  job.run();

  EXPECT_EQ(output.size(), 9U);
  EXPECT_THAT(
      job.warnings(),
      ElementsAre(HasSubstr(
          "'raw' (BadRawLaunch) failed on event 3: a CUDA call or launch on gpu.stream()")));
}

CONVOY_TEST(Lifetime, AHundredJobsStartAndStopInOneProcess) {
  TestJob job = makeJob(device, "job.threads = 2\n" + chainOf(2));
  const WordEvents input = randomWords(5, 0, 10);
  job.feed<Words>("words", input);
  const WordEvents& output = job.keep<Words>("step2");
  for (int round = 0; round < 100; ++round) {
    job.run();
    ASSERT_EQ(output, stepped(input, {1, 2}));
  }
}

TEST(Lifetime, ProductsAreDestroyedEvenIfTheJobFails) {
  const auto token = std::make_shared<int>();
  {
    TestJob job = misbehaving("simulated", "before");
    job.feed<std::shared_ptr<int>>("token", std::vector(20, token));
    job.keep<Words>("bad");
    EXPECT_THAT(errorOf(job), HasSubstr("as asked"));
  }
  EXPECT_EQ(token.use_count(), 1);
}

CONVOY_TEST(Errors, DebugFindsAWriteJustPastATablesEnd) {
  TestJob job = makeJob(device, R"(
      job = {debug = true, on_error = "skip"}
      modules = {each.type = "WritePastTheEnd", whole.type = "BatchPastTheEnd"})");
  job.feed<Words>("words", WordEvents(7));
  job.watch<AnyTable>("each", [](const Event& /*event*/, const auto& /*table*/) {});
  job.watch<AnyTable>("whole", [](const Event& /*event*/, const auto& /*table*/) {});
  job.run();
  EXPECT_THAT(job.warnings(),
              ElementsAre(AllOf(HasSubstr("'each' (WritePastTheEnd) failed on event 2"),
                                HasSubstr("'on_device', to row 3 of column 'count'")),
                          AllOf(HasSubstr("event 4"),
                                HasSubstr("to row 1 of column 'cov_2', where there is room for 0")),
                          HasSubstr("'whole' (BatchPastTheEnd) failed on event 5")));
}

}  // namespace convoy::test
