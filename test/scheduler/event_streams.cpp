/// A `CudaProducer` is right if it would be with a thread and a stream for each event. These tests
/// run the habits in test/plain.
#include "scheduler/plain_jobs.hpp"

namespace convoy::test {
namespace {

/// What every habit makes, without the event that has failed, if one has.
WordEvents answersTo(WordEvents events, int failed = -1) {
  for (std::uint32_t number = 0; number < events.size(); ++number) {
    for (Words::Row& row : events[number]) row.word = 3 * row.word + number;
  }
  if (failed >= 0) events.erase(events.begin() + failed);
  return events;
}

std::vector<PlainExpectation> habits() {
  constexpr int any = 10 * plainEvents;
  const std::string variable = "variable, which all events share";
  return {{"stream_wait", 5},
          {"device_wait", 5},
          {"free_waits", 5},
          {"polls_a_stream", 5},
          {"event_wait", 5},
          {"polls_an_event", 5},
          {"host_callback", 5},
          {"loop_until_done", 25},
          {"second_stream", 3},
          {"asks_about_streams", 3},
          {"pitched_copies", 7},
          {"wait_within_launch", 3},
          {"wait_in_handlers", 4},
          {"errno_and_call_once", 5},
          {"deep_stack", 25},
          {"waits_for_permits", 12},
          {"default_streams", 3},
          {"blocking_copies", 6},
          {"host_to_host_copy", 4},
          {"thrust_with_no_stream", 35},
          {"caching_allocator", 3},
          {"caching_allocator_on_default_stream", 3},
          {"waits_for_a_future", 6},
          {"workspace_from_a_queue", 20},
          {"recovers_from_a_failed_allocation", 3},
          {"default_stream_of_another_thread", any, "another thread waits"},
          {"aligned_scratch", 3},
          {"ordered_allocations", 7},
          {"workspace_for_each_stream", 3},
          {"workspace_in_slot_state", 3},
          {"product_frees_itself", 3},
          {"freed_by_another_thread", 3},
          {"lazy_table", 8},
          {"launched_by_another_thread", any, "another thread waits"},
          {"waits_in_tbb_tasks", any, "another thread waits"},
          {"polls_pinned_memory", any, "polls memory"},
          {"variable_stored", any, "writeByStore: it may write"},
          {"variable_exchanged", any, variable},
          {"variable_added_to", any, variable},
          {"variable_by_function_pointer", any, variable},
          {"variable_by_pointer", any, variable},
          {"variable_by_call", any, variable},
          {"constant_for_each_event", any, "cudaMemcpyToSymbol: it may write"},
          {"variable_address/variable_by_address", any, "the host has the address"},
          {"texture", any, "cudaMallocArray: Convoy does not know that call"},
          {"own_graph", any, "does not look into graphs"},
          {"waits_under_a_mutex", any, "a wait: the event holds a mutex"},
          {"shared_stream", any, "its events share a stream"},
          {"default_stream_under_a_mutex", any, "default stream: the event holds a mutex"},
          {"workspace_by_thread_id", any, "asks which thread"},
          {"thread_locals/workspace_for_each_thread", any, "thread_local"}};
}

constexpr std::array everyWay{"job.batch=1", "job.batch=7", "job.batch=auto", "job.debug=true",
                              "modules.plain.merged=false"};

void expectAllUnwound() {
  EXPECT_TRUE(runPlain("finds_all_unwound", {}).words == answersTo(plainInput()));
}

}  // namespace

class Habit : public testing::TestWithParam<std::size_t> {};

TEST_P(Habit, IsRightAndMergedOrElseSaysWhy) {
  CONVOY_SKIP_WITHOUT_GPU();
  const PlainExpectation habit = habits()[GetParam()];
  const WordEvents expected = answersTo(plainInput());
  for (const char* way : everyWay)
    EXPECT_TRUE(runPlain(habit.name, {way, "job.threads=4"}).words == expected) << way;

  const PlainRun whole = runPlain(habit.name, {fmt::format("job.batch={}", plainEvents)});
  EXPECT_TRUE(whole.words == expected);
  habit.check(whole);
}
INSTANTIATE_TEST_SUITE_P(EventStream, Habit, testing::Range<std::size_t>(0, habits().size()),
                         [](const auto& test) { return habits()[test.param].testName(); });

TEST(EventStream, RandomCallsGiveTheBytesOfRealStreams_cuda) {
  CONVOY_SKIP_WITHOUT_GPU();
  const WordEvents input = randomWords(200, 1, 1'000);
  // These calls are made by a library that has no wrappers.
  const WordEvents expected =
      runPlain("unseen_calls/random", {"job.batch=1", "job.threads=1"}, "PlainCase", input).words;
  for (const char* way : everyWay)
    EXPECT_TRUE(runPlain("random", {way}, "PlainCase", input).words == expected) << way;
  const PlainRun whole = runPlain("random", {"job.batch=200"}, "PlainCase", input);
  EXPECT_TRUE(whole.words == expected);
  EXPECT_EQ(whole.unmerged, "");
  EXPECT_LT(whole.launches, 200 * 5);
}

TEST(EventStream, ALibraryWithoutWrappersRunsUnmerged_cuda) {
  CONVOY_SKIP_WITHOUT_GPU();
  const WordEvents expected = runPlain("shared_library", {}).words;
  for (const char* name :
       {"unseen_calls/unprepared", "unseen_calls/unprepared_on_default_stream"}) {
    const PlainRun run = runPlain(name, {"job.batch=7"});
    EXPECT_TRUE(run.words == expected) << name;
    EXPECT_THAT(run.unmerged, HasSubstr("libstep_unprepared.so: Convoy cannot see"));
  }
  const PlainRun onRealStream = runPlain("unseen_calls/unprepared", {"modules.plain.merged=false"});
  EXPECT_TRUE(onRealStream.words == expected);
  EXPECT_EQ(onRealStream.unmerged, "");
}

TEST(EventStream, MemoryThatAHostProductOwnsIsFilledBeforeTheNextModuleReadsIt_cuda) {
  CONVOY_SKIP_WITHOUT_GPU();
  for (const char* way : everyWay) {
    TestJob job = plainJob("fills_its_product_late");
    job.set(way);
    job.set("modules.next={type='CopyKept', words='source', kept='plain.kept'}");
    job.feed<Words>("words", plainInput());
    const WordEvents& output = job.keep<Words>("next");
    job.run();
    EXPECT_TRUE(output == answersTo(plainInput())) << way;
  }
}

TEST(EventStream, WaitsMixWithAwaits_cuda) {
  CONVOY_SKIP_WITHOUT_GPU();
  for (const char* name :
       {"loop_until_done", "variable_stored", "waits_under_a_mutex", "texture"}) {
    const WordEvents expected = runPlain(name, {"job.debug=true"}, "MixedCase").words;
    for (const char* way : everyWay)
      EXPECT_TRUE(runPlain(name, {way}, "MixedCase").words == expected) << name << ", " << way;
  }
}

TEST(EventStream, MoreEventsWaitThanAProcessCanHaveStacks_cuda) {
  CONVOY_SKIP_WITHOUT_GPU();
  const WordEvents input = randomWords(65'536, 1, 2);
  const PlainRun run = runPlain("blocking_copies", {"job.batch=65536"}, "PlainCase", input);
  EXPECT_TRUE(run.words == answersTo(input));
  EXPECT_LT(run.launches, 100);
}

TEST(EventStream, AllocationsStayWithinTheBudget_cuda) {
  CONVOY_SKIP_WITHOUT_GPU();
  for (const char* name : {"sixteen_mebibytes", "sixteen_mebibytes_in_slot_state",
                           "workspace_from_a_queue", "runs_out_of_memory_between_waits"}) {
    const PlainRun run = runPlain(name, {"job.batch=20", "job.memory_budget='128 MiB'"});
    EXPECT_TRUE(run.words == answersTo(plainInput())) << name;
    EXPECT_GT(run.report.reruns, 0) << name;
    EXPECT_THAT(run.report.peakDeviceBytes, AllOf(testing::Ge(16 << 20), testing::Le(128 << 20)));
  }
  expectAllUnwound();
}

TEST(EventStream, AnAllocationAboveTheBudgetFailsItsEventWithTheSizes_cuda) {
  CONVOY_SKIP_WITHOUT_GPU();
  const PlainRun run =
      runPlain("too_much_for_one", {"job.memory_budget='128 MiB'", "job.on_error=skip"});
  EXPECT_TRUE(run.words == answersTo(plainInput(), 3));
  ASSERT_EQ(run.report.skipped.size(), 1U);
  EXPECT_THAT(run.report.skipped[0].message, AllOf(HasSubstr("GiB more"), HasSubstr("128")));
}

TEST(EventStream, AnEventThatFailsIsSkippedAndUnwound_cuda) {
  CONVOY_SKIP_WITHOUT_GPU();
  for (const char* name :
       {"check_skips_launches", "plain_check_skips_launches", "check_skips_unmerged_launches",
        "check_unwinds_a_loop", "check_meets_a_wait_in_a_destructor",
        "check_meets_a_copy_in_a_destructor", "throws_between_waits"}) {
    for (const char* way : everyWay) {
      SCOPED_TRACE(fmt::format("{}, {}", name, way));
      const PlainRun run = runPlain(name, {way, "job.on_error=skip"});
      EXPECT_TRUE(run.words == answersTo(plainInput(), 3));
      ASSERT_EQ(run.report.skipped.size(), 1U);
      EXPECT_THAT(run.report.skipped[0].message, HasSubstr("it is the third"));
    }
  }
  expectAllUnwound();
}

TEST(EventStream, AJobThatFailsUnwindsItsSuspendedEvents_cuda) {
  CONVOY_SKIP_WITHOUT_GPU();
  TestJob job = plainJob("throws_between_waits");
  job.set("job.batch=4");
  job.feed<Words>("words", randomWords(400, 1, 10));
  job.keep<Words>("plain.words");
  EXPECT_THAT(errorOf(job), HasSubstr("failed on event 3: it is the third"));
  expectAllUnwound();
}

TEST(EventStream, AStackOverflowNamesItsModuleAndEvent_cuda) {
  CONVOY_SKIP_WITHOUT_GPU();
  const Outcome outcome = PlainProgram().runCase("run", "overflows_its_stack");
  EXPECT_NE(outcome.status, 0);
  EXPECT_THAT(outcome.err, HasSubstr("module 'plain' (PlainCase) crashed on event 1"));
}

TEST(EventStream, ABufferThatAllEventsFillFailsTheJob_cuda) {
  CONVOY_SKIP_WITHOUT_GPU();
  TestJob job = plainJob("shared_workspace");
  job.set("job.batch=4");
  job.set("job.on_error=skip");
  job.feed<Words>("words", randomWords(4, 1, 10));
  job.keep<Words>("plain.words");
  EXPECT_THAT(errorOf(job), AllOf(HasSubstr("module 'plain'"), HasSubstr("the same memory")));
}

}  // namespace convoy::test
