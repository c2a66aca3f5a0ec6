#include "support/gate.hpp"
#include "support/jobs.hpp"

namespace convoy::test {

struct Decades : Conditions {
  Output<Words> offsets{this, "offsets", "The first run of the decade, 1,000 times"};

  RunRange load(Event& event) const {
    if (event.run() < 0) throw Error("no such run");
    const std::int64_t first = event.run() / 10 * 10;
    warn("loading");
    std::fill_n(event.create(offsets, 1000).word, 1000, first);
    return {first, first + 9};
  }
};
CONVOY_MODULE(Decades, "Conditions for each ten runs");

namespace {

constexpr const char* withDecades = R"(
    job = {batch = 2, threads = 4}
    modules.decades.type = "Decades"
    modules.sum = {type = "AddPair", a = "source", b = "decades"})";

}  // namespace

CONVOY_TEST(Conditions, AreLoadedOnceForEachRangeAndFollowTheRun) {
  TestJob job = makeJob(device, withDecades);
  std::vector<TestJob::Header> headers;
  WordEvents expected;
  for (std::uint32_t event = 0; event < 90; ++event) {
    headers.push_back({event, event * 7 % 30});
    expected.emplace_back(3, Words::Row{event * 7 % 30 / 10 * 10});
  }
  job.feedHeaders(headers);
  job.feed<Words>("words", WordEvents(90, std::vector<Words::Row>(3)));
  const WordEvents& output = job.keep<Words>("sum");
  job.run();

  EXPECT_EQ(output, expected);
  EXPECT_EQ(job.warnings().size(), 3U);
}

CONVOY_TEST(Conditions, OfRunsLongPastAreForgottenAndLoadedAgain) {
  constexpr std::uint32_t decades = 4000;
  TestJob job = makeJob(device, withDecades);
  job.set("job.batch=50");
  std::vector<TestJob::Header> headers;
  WordEvents expected;
  for (std::uint32_t event = 0; event <= decades; ++event) {
    headers.push_back({event, event % decades * std::int64_t{10}});
    expected.push_back({{event % decades * 10}});
  }
  job.feedHeaders(headers);
  job.feed<Words>("words", WordEvents(decades + 1, {{0}}));
  const WordEvents& output = job.keep<Words>("sum");
  job.run();

  EXPECT_TRUE(output == expected);
  EXPECT_EQ(job.warnings().size(), decades + 1);
}

STREAM_TEST(Conditions, BatchesThatFirstUseOneStalledUploadAllWaitForIt) {
  constexpr std::size_t batches = 6, events = 2 * batches;
  TestJob job = makeJob(device, withDecades);
  Spy& spy = addSpy(job, device);
  const Gate gate(spy);
  int uploads = 0;
  spy.before = [&](const Spy::Call& call) {
    if (call.range != "upload of decades.offsets" || call.what != "upload") return;
    gate.hold(*call.stream);
    ++uploads;
  };
  job.feedHeaders(std::vector<TestJob::Header>(events, {.run = 15}));
  job.feed<Words>("words", WordEvents(events, {{1}}));
  const WordEvents& output = job.keep<Words>("sum");
  job.run();

  std::vector<std::unique_ptr<detail::Guard>> behindSums;
  spy.after = [&](const Spy::Call& call) {
    if (call.what != "addPair") return;
    call.stream->record(*behindSums.emplace_back(spy.makeGuard(false)));
    if (behindSums.size() < batches) return;
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
    for (const auto& guard : behindSums) EXPECT_FALSE(guard->ready());
    gate.open();
  };
  // Another decade, so that what the first run left in memory is wrong.
  job.feedHeaders(std::vector<TestJob::Header>(events, {.run = 25}));
  uploads = 0;
  gate.close();
  job.run();

  EXPECT_EQ(uploads, 1);
  EXPECT_EQ(behindSums.size(), batches);
  EXPECT_EQ(output, WordEvents(events, {{21}}));
}

STREAM_TEST(Conditions, ThoseOfEarlierRunsGiveWayWhenMemoryIsShort) {
  TestJob job = makeJob(device, withDecades);
  job.set("job.memory_budget=128KiB");
  std::vector<TestJob::Header> headers;
  WordEvents expected;
  for (std::uint32_t event = 0; event < 100; ++event) {
    headers.push_back({event, std::int64_t{event} % 50 * 10});
    expected.push_back({{event % 50 * 10}});
  }
  job.feedHeaders(headers);
  job.feed<Words>("words", WordEvents(100, {{0}}));
  const WordEvents& output = job.keep<Words>("sum");
  job.run();

  EXPECT_EQ(output, expected);
  EXPECT_EQ(job.warnings().size(), 50U);
}

TEST(Conditions, ARunWithoutAnyFailsItsEvent) {
  TestJob job = makeJob("simulated", withDecades);
  job.feedHeaders({{1, 5}, {2, -1}});
  job.feed<Words>("words", WordEvents(2));
  job.keep<Words>("sum");
  EXPECT_THAT(errorOf(job), AllOf(HasSubstr("'decades'"), HasSubstr("event 2 of run -1"),
                                  HasSubstr("no such run")));
}

}  // namespace convoy::test
