#include "modules/tables.hpp"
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

struct RecordOfConditions : Conditions {
  Input<Words> first{this, "first", "Conditions"};
  Input<Reals> second{this, "second", "Others", {.optional = true}};
  Output<WordRecord> record{this, "record", "The first value of each"};

  void load(Event& event) const {
    warn("deriving");
    const double last = event.has(second) ? event.read(second).value[0] : 0;
    event.create(record) = {2, event.read(first).word[0], static_cast<std::uint32_t>(last), true};
  }
};
CONVOY_MODULE(RecordOfConditions, "Derives a struct from other conditions");

struct LargeRuns : Conditions {
  Output<Words> words{this, "words", "A megabyte of the run's number"};

  RunRange load(Event& event) const {
    std::fill_n(event.create(words, 1 << 18).word, 1 << 18, event.run());
    return {event.run(), event.run()};
  }
};
CONVOY_MODULE(LargeRuns, "Large conditions for each run");

struct Meeting {
  std::atomic<bool> loadedRun0 = false, loadingRun1 = false, overtaken = false;
};
Meeting& meeting() {
  static Meeting shared;
  return shared;
}

/// Loading run 1 does not end until a later event has got the conditions of run 0.
struct SlowRun : Conditions {
  Output<int> output{this, "nothing", "Always 0"};

  RunRange load(Event& event) const {
    meeting().loadingRun1 = event.run() == 1;
    if (event.run() == 1 && !eventually([] { return meeting().overtaken.load(); }))
      throw Error("nothing has overtaken");
    event.put(output, 0);
    return {event.run(), event.run()};
  }
};
CONVOY_MODULE(SlowRun, "Takes its time for run 1");

/// One of these stands before SlowRun, to put the loads in order, and one behind it.
struct KeepOrder : Filter {
  Input<int> loaded{this, "loaded", "From SlowRun", {.optional = true}};

  bool accept(const Event& event) const {
    if (!event.has(loaded))
      return eventually([&] {
        return event.number() == 0 ||
               (event.number() < 3 ? meeting().loadedRun0 : meeting().loadingRun1);
      });
    (event.number() == 0 ? meeting().loadedRun0 : meeting().overtaken) = true;
    return true;
  }
};
CONVOY_MODULE(KeepOrder, "Lets SlowRun go on");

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
  constexpr std::uint32_t decades = 6000;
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
  EXPECT_THAT(job.warnings().size(), AllOf(testing::Gt(50U), testing::Le(200U)));
}

CONVOY_TEST(Conditions, OfManyRunsStayWithinTheBudgetOnHostAndDevice) {
  constexpr std::size_t budget = 20 << 20;
  for (const char* batch : {"job.batch=auto", "job.batch=100"}) {
    TestJob job = makeJob(device, R"(
        job = {memory_budget = "20MiB", threads = 4}
        modules.large.type = "LargeRuns"
        modules.record = {type = "RecordWords", words = "large"})");
    job.set(batch);
    std::vector<TestJob::Header> headers;
    std::vector<WordRecord> expected;
    for (std::uint32_t event = 0; event < 200; ++event) {
      headers.push_back({event, event / 2});
      expected.push_back({1 << 18, event / 2, event / 2, true});
    }
    job.feedHeaders(headers);
    const auto& records = job.keep<WordRecord>("record");
    job.run();

    EXPECT_EQ(records, expected);
    EXPECT_THAT(job.report().peakHostBytes, AllOf(testing::Gt(1U << 20), testing::Le(budget)));
    EXPECT_LE(job.report().peakDeviceBytes, budget);
  }
}

CONVOY_TEST(Conditions, ThatAreDerivedHoldWhereAllTheirInputsDo) {
  const Folder folder;
  TestJob job = makeJob(device, R"(
      job.batch = 3
      [modules]
      decades.type = "Decades"
      blocks = {type = "CsvConditions", table = "Reals"}
      derived = {type = "RecordOfConditions", first = "decades", second = "blocks"}
      span = {type = "SpanOfRecord", record = "derived"})");
  job.set(
      "modules.blocks.file=" +
      folder.write("c.csv",
                   "first_run,first_block,last_run,last_block,value\n0,0,5,2,100\n5,3,99,0,200\n"));
  job.feedHeaders({{0, 4, 1, 9},
                   {1, 5, 1, 2},
                   {2, 5, 1, 3},
                   {3, 9, 1, 1},
                   {4, 10, 1, 1},
                   {5, 5, 1, 1},
                   {6, 19, 1, 7}});
  const auto& spans = job.keep<std::uint32_t>("span");
  job.run();

  EXPECT_THAT(spans, ElementsAre(100, 100, 200, 200, 190, 100, 190));
  EXPECT_EQ(std::ranges::count(job.warnings(), "derived: deriving"), 3);
}

TEST(Conditions, CannotBeDerivedFromTheProductsOfEvents) {
  TestJob job = makeJob("cpu", "modules.derived = {type = 'RecordOfConditions', first = 'source'}");
  job.feed<Words>("words", WordEvents(1));
  EXPECT_THAT(errorOf(job),
              HasSubstr("derived.first: conditions can be made only of other conditions"));
}

CONVOY_TEST(Conditions, AreLoadedOnlyForTheEventsThatAReaderRunsFor) {
  TestJob job = makeJob(device, R"(
      [modules]
      decades.type = "Decades"
      derived = {type = "RecordOfConditions", first = "decades"}
      odd = {type = "NoWordIsMultiple", words = "source", of = 2}
      short = {type = "SizeNotMultiple", words = "source", of = 2}
      behind = {type = "MultiplyAdd", words = "source", when = "odd"}
      sum = {type = "AddPair", a = "behind", b = "decades"}
      span = {type = "SpanOfRecord", record = "derived", when = "short"})");
  job.feedHeaders({{0, -1}, {1, 10}, {2, 20}, {3, 30}, {4, 41}, {5, 42}});
  job.feed<Words>("words", {{{2}, {2}}, {{1}, {1}}, {{2}}, {{2}, {2}}, {{1}}, {{1}}});
  const auto& sums = job.keep<Words>("sum");
  const auto& spans = job.keep<std::uint32_t>("span");
  job.run();

  EXPECT_THAT(sums.numbers, ElementsAre(1, 4, 5));
  EXPECT_THAT(spans, ElementsAre(-20U, -40U, -40U));
  EXPECT_EQ(std::ranges::count(job.warnings(), "decades: loading"), 3);
  EXPECT_EQ(std::ranges::count(job.warnings(), "derived: deriving"), 2);
}

TEST(Conditions, ALoadBlocksNeitherTheBatchesThatWaitForItNorThoseThatDoNot) {
  TestJob job = makeJob("cpu", R"(
      job = {batch = 1, threads = 2}
      modules.slow.type = "SlowRun"
      modules.before = {type = "KeepOrder"}
      modules.behind = {type = "KeepOrder", loaded = "slow", when = "before"})");
  meeting().loadedRun0 = meeting().loadingRun1 = meeting().overtaken = false;
  job.feedHeaders({{0, 0}, {1, 1}, {2, 1}, {3, 0}});
  EXPECT_EQ(errorOf(job), "no error");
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
