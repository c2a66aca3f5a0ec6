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

STREAM_TEST(Conditions, BatchesThatFirstUseOneUploadAllWaitForIt) {
  TestJob job = makeJob(device, withDecades);
  // The bus is slow for the one large copy alone.
  Spy& spy = static_cast<Spy&>(
      addDevice(job, std::make_unique<Spy>(openDevice(device, {.secondsPerByte = 25e-6})))
          .device());
  job.feedHeaders(std::vector<TestJob::Header>(12, {.run = 25}));
  job.feed<Words>("words", WordEvents(12, {{1}}));
  const WordEvents& output = job.keep<Words>("sum");
  job.run();

  EXPECT_EQ(output, WordEvents(12, {{21}}));
  EXPECT_EQ(
      std::ranges::count_if(spy.calls, [](const Spy::Call& call) { return call.bytes >= 4000; }),
      1);
  EXPECT_EQ(spy.count("wait"),
            5 + 6);  // For the upload, and in each batch between its two streams.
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
