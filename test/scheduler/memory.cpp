#include <fmt/format.h>

#include <convoy/batch.hpp>

#include "modules/tables.hpp"
#include "support/jobs.hpp"

namespace convoy::test {
namespace {

struct WrapErrors : BatchProducer {
  Output<Words> output{this, "words", "A quarter of a megabyte for each event"};

  void produce(EventBatch& batch) const try {
    std::vector<std::int64_t> offsets{0};
    while (std::ssize(offsets) <= batch.size()) offsets.push_back(offsets.back() + (1 << 16));
    std::fill_n(batch.create(output, offsets).word, offsets.back(), 7);
  } catch (const Error& error) {
    throw Error(std::string("in a file: ") + error.what());
  }
};
CONVOY_MODULE(WrapErrors, "Throws another exception in place of a lack of memory");

}  // namespace

CONVOY_TEST(Memory, ABudgetOfAFewEventsSlowsTheJobAndChangesNoResult) {
  const WordEvents input = randomWords(120, 10'000, 25'000);
  const WordEvents expected = stepped(input, {1, 2, 3});
  for (const std::string batch : {"auto", "1", "64"}) {
    TestJob job = makeJob(device, "job = {memory_budget = '2MiB', threads = 4}\n" + chainOf(3));
    job.set("job.batch=" + batch);
    job.feed<Words>("words", input);
    const WordEvents& output = job.keep<Words>("step3");
    job.run();

    EXPECT_TRUE(output == expected) << batch;
    const Report& report = job.report();
    EXPECT_LE(std::max({report.peakDeviceBytes, report.peakPinnedBytes, report.peakHostBytes}),
              2U << 20);
    EXPECT_EQ(statsOf(job, "step3").seen, 120);
    if (batch == "64") {
      EXPECT_GT(report.reruns, 0);
    }
  }
}

CONVOY_TEST(Memory, OfScratchAndOfProductsIsReusedWithinABatch) {
  constexpr std::size_t productBytes = 4 << 20;
  const WordEvents input = randomWords(16, 1 << 16, 1 << 16);
  for (const std::string type : {"MultiplyAdd", "MakeDo"}) {
    TestJob job = makeJob(device, "job.batch = 16");
    for (int i = 1; i <= 20; ++i) {
      job.set(fmt::format("modules.m{}={{type='{}', words='{}', {}}}", i, type,
                          i == 1 ? "source" : fmt::format("m{}", i - 1),
                          type == "MakeDo" ? "bytes=262144" : "addend=1"));
    }
    job.feed<Words>("words", input);
    const WordEvents& output = job.keep<Words>("m20");
    job.run();

    EXPECT_TRUE(output == stepped(input, std::vector<std::uint32_t>(type == "MakeDo" ? 0 : 20, 1)));
    const Report& report = job.report();
    EXPECT_LT(report.peakDeviceBytes + report.peakHostBytes, 4 * productBytes) << type;
    EXPECT_EQ(report.reruns, 0);
  }
}

STREAM_TEST(Memory, AnotherUserTakingMostOfTheGpuChangesNoResult) {
  TestJob job = makeJob(device, "job.batch = 100\n" + chainOf(3));
  detail::Device& shared = addDevice(job, openDevice(device, {.memoryBytes = 96 << 20})).backend();
  const WordEvents input = randomWords(200, 60'000, 60'000);
  job.feed<Words>("words", {input[0]});
  job.keep<Words>("step3");
  job.run();  // Loading kernels takes memory too.

  TestJob crowded = makeJob(device, "job.batch = 100\n" + chainOf(3));
  crowded.convoySetup().devices = job.convoySetup().devices;
  void* left = shared.allocate(detail::Space::Device, 32 << 20);
  std::vector<void*> taken;
  for (std::size_t bytes = shared.traits().freeBytes; bytes >= 2 << 20; bytes /= 2) {
    while (void* memory = shared.allocate(detail::Space::Device, bytes)) taken.push_back(memory);
  }
  shared.free(detail::Space::Device, left);
  crowded.feed<Words>("words", input);
  const WordEvents& output = crowded.keep<Words>("step3");
  EXPECT_EQ(errorOf(crowded), "no error");
  for (void* memory : taken) shared.free(detail::Space::Device, memory);

  EXPECT_TRUE(output == stepped(input, {1, 2, 3}));
  EXPECT_LT(crowded.report().batchSize, 100);
}

CONVOY_TEST(Memory, OneEventAboveTheBudgetFailsWithItsSizes) {
  TestJob job = makeJob(device, R"(
      job = {memory_budget = "16MiB", batch = 8}
      source = {type = "PacedSource", events = 30}
      modules.bad = {type = "Misbehave", words = "source", how = "huge", at = [13]})");
  const Kept<Words>& output = job.keep<Words>("bad");
  EXPECT_THAT(errorOf(job), AllOf(HasSubstr("'bad' (Misbehave) failed on event 13"),
                                  HasSubstr("128.0 MiB"), HasSubstr("budget of 16.0 MiB")));

  job.set("job.on_error=skip");
  job.run();
  EXPECT_EQ(output.size(), 29U);
  EXPECT_EQ(output.numbers[13], 14);
}

CONVOY_TEST(Memory, AModuleThatCatchesALackOfItSeesOnlyItsOwnEvents) {
  TestJob job = makeJob(device, R"(
      job = {memory_budget = "1MiB", batch = 20}
      modules.m = {type = "MakeDo", words = "source", bytes = 300_000})");
  const WordEvents input = randomWords(20, 1, 10);
  job.feed<Words>("words", input);
  const WordEvents& output = job.keep<Words>("m");
  job.run();
  EXPECT_EQ(output, input);

  job.set("modules.m.bytes=2e6");
  job.run();
  EXPECT_EQ(output, WordEvents(20));
}

CONVOY_TEST(Memory, ABatchModuleThatWrapsALackOfItIsRunAgainAllTheSame) {
  TestJob job = makeJob(device, R"(
      job = {memory_budget = "1MiB", batch = 16}
      source = {type = "WordSource", events = 16, words = 1}
      modules.m = {type = "WrapErrors"})");
  const WordEvents& output = job.keep<Words>("m");
  job.run();
  EXPECT_TRUE(output == WordEvents(16, std::vector<Words::Row>(1 << 16, {7})));
}

CONVOY_TEST(Memory, AnEventThatAKernelRejectsNeedsNoneBehindTheFilter) {
  TestJob job = makeJob(device, R"(
      job = {memory_budget = "16MiB", batch = 3}
      modules.odd = {type = "NoWordIsMultiple", words = "source", of = 2}
      modules.m = {type = "TakeScratch", words = "source", when = "odd", bytes = [1_000_000], each_word = true})");
  job.feed<Words>("words", {{{1}}, std::vector<Words::Row>(100, {2}), {{3}}});
  const WordEvents& output = job.keep<Words>("m");
  job.run();
  EXPECT_EQ(output, (WordEvents{{{1}}, {{3}}}));
}

CONVOY_TEST(Memory, AnEventThatJustFitsIsNotRefusedForTheRoundingOfBlocks) {
  TestJob job = makeJob(device, R"(
      job.memory_budget = 10_000_000
      modules.m = {type = "TakeScratch", words = "source", bytes = [4_200_000, 5_700_000]})");
  job.feed<Words>("words", {{{1}}});
  const WordEvents& output = job.keep<Words>("m");
  job.run();
  EXPECT_EQ(output, WordEvents{{{1}}});
}

CONVOY_TEST(Memory, BatchesGrowAgainAfterOneLargeEvent) {
  TestJob job = makeJob(device, R"(
      job = {memory_budget = "16MiB", batch = 512, on_error = "skip"}
      source = {type = "WordSource", events = 512, words = 1}
      modules.bad = {type = "Misbehave", words = "source", how = "huge", at = [0]})");
  const WordEvents& output = job.keep<Words>("bad");
  job.run();
  EXPECT_EQ(output.size(), 511U);
  EXPECT_LE(job.report().batches, 10);
}

}  // namespace convoy::test
