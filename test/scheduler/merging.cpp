#include "support/jobs.hpp"

namespace convoy::test {

CONVOY_TEST(Merging, ABatchThroughEightModulesMakesEightLaunches) {
  TestJob job = makeJob(device, "job.batch = 100\n" + chainOf(8));
  const Spy& spy = addSpy(job, device);
  const WordEvents input = randomWords(100, 0, 3000);
  job.feed<Words>("words", input);
  const WordEvents& output = job.keep<Words>("step8");
  job.run();

  EXPECT_EQ(output, stepped(input, {1, 2, 3, 4, 5, 6, 7, 8}));
  EXPECT_EQ(spy.count("stepWord"), 8);
  EXPECT_EQ(statsOf(job, "step5").launches, 1);
}

STREAM_TEST(Merging, AChainHasOneCopyEachWayAndOneOfItsArguments) {
  TestJob job = makeJob(device, "job.batch = 100\n" + chainOf(8));
  const Spy& spy = addSpy(job, device);
  job.feed<Words>("words", randomWords(100, 500, 500));
  job.keep<Words>("step8");
  job.keep<Words>("step8");
  job.run();

  EXPECT_EQ(spy.count("upload"), 2);
  EXPECT_EQ(spy.count("download"), 1);
  EXPECT_EQ(spy.calls.size(), 11U);
}

CONVOY_TEST(Merging, SmallEventsShareBlocksEvenBesideALargeOne) {
  for (const int largest : {2, 3000}) {
    TestJob job = makeJob(device, "job.batch = 4096\n" + chainOf(1));
    const Spy& spy = addSpy(job, device);
    WordEvents input = randomWords(4096, 1, 2);
    input[77].resize(largest);
    job.feed<Words>("words", input);
    const WordEvents& output = job.keep<Words>("step1");
    job.run();

    EXPECT_TRUE(output == stepped(input, {1}));
    ASSERT_EQ(spy.count("stepWord"), 1);
    EXPECT_LE(std::ranges::find(spy.calls, "stepWord", &Spy::Call::what)->blocks,
              largest == 2 ? 32 : 70);
  }
}

CONVOY_TEST(Merging, EmptyLaunchesVanish) {
  TestJob job = makeJob(device, chainOf(2));
  const Spy& spy = addSpy(job, device);
  job.feed<Words>("words", WordEvents(20));
  const WordEvents& output = job.keep<Words>("step2");
  job.run();

  EXPECT_EQ(output, WordEvents(20));
  EXPECT_TRUE(spy.calls.empty());
}

CONVOY_TEST(Merging, EventsThatLaunchDifferentlyEachKeepTheirOrder) {
  TestJob job =
      makeJob(device, "job.batch = 64\nmodules.m = {type = 'ByNumber', words = 'source'}");
  const WordEvents input = randomWords(64, 0, 1500);
  job.feed<Words>("words", input);
  const WordEvents& output = job.keep<Words>("m");
  job.run();

  WordEvents expected = stepped(input, {0});
  for (std::size_t number = 0; number < expected.size(); ++number) {
    for (std::size_t bits = number; bits != 0; bits /= 2) {
      for (Words::Row& row : expected[number])
        row.word = bits % 2 == 0 ? row.word + 1 : row.word * 3;
    }
  }
  EXPECT_EQ(output, expected);
  EXPECT_LE(statsOf(job, "m").launches, 13);
}

STREAM_TEST(Merging, OnlyTheRowsInUseAreDownloaded) {
  TestJob job = makeJob(device, "modules.low = {type = 'KeepLow', words = 'source'}");
  WordEvents input(10, std::vector<Words::Row>(5000, {UINT32_MAX}));
  input[4][77].word = 5;
  job.feed<Words>("words", input);
  const WordEvents& output = job.keep<Words>("low");
  job.run();

  EXPECT_THAT(output[4], ElementsAre(Words::Row{5}));
  EXPECT_EQ(statsOf(job, "download of low.words").bytes, 4);
}

CONVOY_TEST(Merging, AModuleThatNothingNeedsDoesNotRun) {
  TestJob job = makeJob(device, chainOf(3));
  const Spy& spy = addSpy(job, device);
  job.feed<Words>("words", randomWords(1, 10, 10));
  job.keep<Words>("step1");
  job.run();

  EXPECT_EQ(spy.count("stepWord"), 1);
  EXPECT_THAT(job.warnings(), ElementsAre(HasSubstr("'step2'"), HasSubstr("'step3'")));
}

TEST(Merging, RawLaunchesAndCubMixWithMergedOnes_cuda) {
  CONVOY_SKIP_WITHOUT_GPU();
  TestJob job = makeJob("cuda", chainOf(2, "RawMultiplyAdd") + R"(
      modules.low = {type = "KeepLow", words = "step2"}
      modules.sorted = {type = "SortWords", words = "low"})");
  const WordEvents input = randomWords(50, 0, 20'000);
  job.feed<Words>("words", input);
  const WordEvents& output = job.keep<Words>("sorted");
  job.run();

  WordEvents expected = stepped(input, {1, 2});
  for (auto& words : expected) {
    std::erase_if(words, [](Words::Row row) { return row.word >= 0xC0000000; });
    std::ranges::sort(words, {}, &Words::Row::word);
  }
  EXPECT_EQ(output, expected);
}

// Such a table is written straight into pinned memory, with room for an estimate of its length.
CONVOY_TEST(Merging, ALongArgumentTableHoldsEveryEventHoweverTheyAreSpread) {
  WordEvents words(6000);
  for (std::uint32_t event = 0; event < words.size(); ++event) {
    if (event % 16 == 0 || event > 4000) words[event].assign(1 + event % 3, {event});
  }
  const auto results = [&](const std::string& batch) {
    TestJob job = makeJob(device, chainOf(2));
    job.set("job.batch=" + batch);
    job.feed<Words>("words", words);
    const auto& made = job.keep<Words>("step2");
    job.run();
    return WordEvents(made);
  };
  const WordEvents inShortTables = results("50");
  EXPECT_EQ(inShortTables.back().size(), words.back().size());
  EXPECT_TRUE(results("6000") == inShortTables);
}

}  // namespace convoy::test
