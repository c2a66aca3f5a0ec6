/// The threads of a block, and the algorithms that are built on them.
#include <convoy/association.hpp>

#include "modules/tables.hpp"
#include "support/jobs.hpp"

namespace convoy::test {

namespace {

using WordRows = std::vector<Words::Row>;

struct SerialAlgorithms {
  explicit SerialAlgorithms(const WordRows& all) {
    WordRows words;
    std::ranges::copy_if(all, std::back_inserter(words),
                         [](Words::Row row) { return row.word < 0xC0000000; });
    for (std::uint32_t i = 0, sum = 0; i < words.size(); ++i) {
      order.push_back({i});
      sums.push_back({sum += words[i].word});
      if (words[i].word % 3 == 0) kept.push_back({i});
      const int bin = static_cast<int>(words[i].word % 40) - 3;
      if (bin < 0) continue;
      bins.push_back({bin, static_cast<int>(i)});
      ofBins[bin].word += words[i].word;
      for (int near = std::max(bin - 1, 0); near <= bin + 1; ++near) ++ofBins[near].word;
    }
    std::ranges::stable_sort(
        order, {}, [&](Words::Row index) { return (words[index.word].word % 50 + 49) % 50; });
    std::ranges::stable_sort(bins, {}, &Association::Row::key);
  }

  WordRows order, sums, kept, ofBins = WordRows(40);
  std::vector<Association::Row> bins;
};

std::vector<std::uint32_t> sumsInTree(const std::string& device, const std::string& flaw,
                                      const WordEvents& events) {
  TestJob job = makeJob(
      device, "modules.sum = {type = 'SumInTree', words = 'source', flaw = '" + flaw + "'}");
  job.feed<Words>("words", events);
  const auto& sums = job.keep<std::uint32_t>("sum");
  job.run();
  return sums;
}

}  // namespace

CONVOY_TEST(Algorithms, EqualSerialOnesForSizesThatOnlyTheDeviceKnows) {
  WordEvents events = randomWords(12, 0, 40);
  for (const int size : {0, 1, 700, 1024, 1400, 6000})
    events.push_back(randomWords(1, size, size, size)[0]);
  events.push_back({{40}, {41}});  // All their bins are negative.
  TestJob job = makeJob(device, R"(
      job.batch = 20
      modules.low = {type = "KeepLow", words = "source"}
      modules.m = {type = "UseAlgorithms", words = "low"})");
  job.feed<Words>("words", events);
  const auto &order = job.keep<Words>("m.order"), &sums = job.keep<Words>("m.sums"),
             &kept = job.keep<Words>("m.kept"), &ofBins = job.keep<Words>("m.of_bins");
  const auto& bins = job.keep<Association>("m.bins");
  job.run();

  for (std::size_t event = 0; event < events.size(); ++event) {
    SCOPED_TRACE(event);
    const SerialAlgorithms expected(events[event]);
    EXPECT_EQ(order[event], expected.order);
    EXPECT_EQ(sums[event], expected.sums);
    EXPECT_EQ(kept[event], expected.kept);
    EXPECT_EQ(bins[event], expected.bins);
    EXPECT_EQ(ofBins[event], expected.ofBins);
  }
  EXPECT_LT(statsOf(job, "m").launches, 50);
}

CONVOY_TEST(Blocks, WarpsShuffleAndVoteAndEachAtomicDoesWhatItsNameSays) {
  const WordRows words = randomWords(1, 160, 160)[0];
  TestJob job = makeJob(device, "modules.m = {type = 'UseWarpsAndAtomics', words = 'source'}");
  job.feed<Words>("words", {words});
  const auto& lanes = job.keep<Lanes>("m.lanes");
  const auto& atomics = job.keep<AtomicResults>("m.atomics");
  job.run();

  const int width = device == "cpu" ? 1 : 32;
  AtomicResults expected{0, ~0U, 0, 0, HUGE_VALF, -HUGE_VAL, 0, 0};
  for (int i = 0; i < 160; ++i) {
    const std::uint32_t word = words[i].word;
    Lanes::Row row{width,
                   words[i % width == 0 ? i : i - 1].word,
                   words[width > 1 ? i ^ 1 : i].word / 2.0,
                   0,
                   false,
                   true};
    for (int lane = 0; lane < width; ++lane) {
      const std::uint32_t other = words[i - i % width + lane].word;
      row.odd |= other % 2 << lane;
      row.any |= other % 32 == 0;
      row.all &= other % 32 != 1;
    }
    EXPECT_EQ(lanes[0][i], row) << i;
    expected = {expected.less - word,
                expected.all & (word | 0x5555),
                expected.any | (word & 0x5555),
                expected.parity ^ std::uint64_t{word} << 20,
                i == 0 ? HUGE_VALF : std::min(expected.least, -static_cast<float>(word)),
                std::max(expected.most, word - 1e10),
                0,
                expected.sumOfReplaced + word};
  }
  const auto compared = [](const AtomicResults& r) {
    return std::tuple(r.less, r.all, r.any, r.parity, r.least, r.most, r.last + r.sumOfReplaced);
  };
  EXPECT_EQ(compared(atomics[0]), compared(expected));
}

CONVOY_TEST(Blocks, AReductionWithItsBarriersIsRight) {
  EXPECT_THAT(sumsInTree(device, "none", {WordRows(100, {3}), {}}), ElementsAre(300, 0));
}

TEST(Blocks, TheSimulatedDeviceCatchesARemovedBarrierThatTheCpuCannot) {
  const WordEvents events(20, WordRows(100, {3}));
  for (const char* flaw : {"no_barriers", "no_barrier_in_loop"}) {
    EXPECT_THAT(sumsInTree("cpu", flaw, events), testing::Each(300)) << flaw;
    EXPECT_THAT(sumsInTree("simulated", flaw, events), testing::Each(testing::Ne(300))) << flaw;
  }
}

TEST(Blocks, TheSimulatedDeviceNamesTheBarriersAtWhichThreadsHaveDiverged) {
  const auto failsWith = [](const char* threads) {
    return testing::ThrowsMessage<Error>(
        AllOf(HasSubstr("sumInTree have diverged"), testing::ContainsRegex(threads)));
  };
  EXPECT_THAT([] { sumsInTree("simulated", "returns_early", {{}}); },
              failsWith("thread 0 waits at block_modules.cu:[0-9]+, and thread 32 has ended"));
  EXPECT_THAT(
      [] { sumsInTree("simulated", "two_barriers", {{}}); },
      failsWith(
          "thread 0 waits at block_modules.cu:[0-9]+, and thread 5 waits at block_modules.cu"));
}

}  // namespace convoy::test
