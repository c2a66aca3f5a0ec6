#include <fmt/format.h>

#include "scheduler/batch_sizer.hpp"
#include "support/jobs.hpp"

namespace convoy::test {
namespace {

/// Modules m1 to mN on the host and the device, each reading any earlier ones, some behind filters.
std::string randomGraph(Random& random, int modules) {
  std::string config = "[modules]\n";
  int filters = 0;
  for (int index = 1; index <= modules; ++index) {
    const auto earlier = [&] {
      const auto chosen = random() % index;
      return chosen == 0 ? "source" : fmt::format("m{}", chosen);
    };
    if (random() % 4 == 0)
      config += fmt::format("f{} = {{type = 'SizeNotMultiple', words = '{}', of = {}}}\n",
                            filters++, earlier(), 2 + index % 5);
    const std::string when =
        filters > 0 && random() % 3 == 0 ? fmt::format(", when = 'f{}'", random() % filters) : "";
    const std::string first = earlier(), second = earlier();
    const std::array kinds{
        fmt::format("'MultiplyAdd', words = '{}', addend = {}", first, index),
        fmt::format("'AwaitingMultiplyAdd', words = '{}', addend = {}", first, index),
        fmt::format("'PacedProducer', words = '{}', addend = {}", first, index),
        fmt::format("'ByNumber', words = '{}'", first),
        fmt::format("'KeepLow', words = '{}'", first),
        fmt::format("'AddPair', a = '{}', b = '{}'", first, second)};
    config +=
        fmt::format("m{} = {{type = {}{}}}\n", index, kinds.at(random() % kinds.size()), when);
  }
  return config;
}

}  // namespace

CONVOY_TEST(Ordering, RandomGraphsGiveTheOutputOfASerialRun) {
  for (std::uint64_t seed = 1; seed <= 30; ++seed) {
    Random random(seed);
    const int modules = 2 + static_cast<int>(random() % 9);
    const std::string config = randomGraph(random, modules);
    const WordEvents input =
        randomWords(1 + static_cast<int>(random() % 40), 0, 1 << random() % 12, seed);
    const std::uint64_t kept = random() | 1U << modules;
    const auto outputOf = [&](const std::string& on, const std::string& options) {
      TestJob job = makeJob(on, fmt::format("[job]\nseed = {}\n{}\n{}", seed, options, config));
      job.feed<Words>("words", input);
      std::vector<const Kept<Words>*> products;
      for (int index = 1; index <= modules; ++index) {
        if ((kept >> index) % 2 == 1)
          products.push_back(&job.keep<Words>(fmt::format("m{}", index)));
      }
      job.run();
      std::vector<std::pair<std::vector<std::int64_t>, WordEvents>> output;
      output.reserve(products.size());
      for (const Kept<Words>* product : products) output.emplace_back(product->numbers, *product);
      return output;
    };
    const std::string batch = random() % 4 == 0 ? "'auto'" : std::to_string(1 + random() % 20);
    const std::string options = fmt::format("batch = {}\nthreads = {}", batch, 1 + random() % 8);
    EXPECT_TRUE(outputOf(device, options) == outputOf("cpu", "batch = 1\nthreads = 1"))
        << "seed " << seed << "\n"
        << options << "\n"
        << config;
  }
}

CONVOY_TEST(Ordering, WhatDependsOnASkippedModuleIsSkipped) {
  TestJob job = makeJob(
      device, chainOf(2) + "modules.odd = {type = 'SizeNotMultiple', words = 'source', of = 2}");
  job.set("modules.step1.when=odd");
  job.feed<Words>("words", {{}, {{5}}, {{1}, {2}}, {{7}}});
  const Kept<Words>& output = job.keep<Words>("step2");
  job.run();

  EXPECT_THAT(output.numbers, ElementsAre(1, 3));
  EXPECT_EQ(output, stepped({{{5}}, {{7}}}, {1, 2}));
  EXPECT_EQ(statsOf(job, "odd").seen, 4);
  EXPECT_EQ(statsOf(job, "odd").passed, 2);
}

TEST(Ordering, SkipEventsAndMaxEventsPickARange) {
  for (const std::string source : {"PacedSource", "WordSource"}) {
    TestJob job =
        makeJob("cpu", "job = {skip_events = 6, max_events = 3}\nsource = {events = 20, type = '" +
                           source + "'}");
    const Kept<Words>& output = job.keep<Words>("source");
    job.run();
    EXPECT_THAT(output.numbers, ElementsAre(6, 7, 8));
  }
}

TEST(Ordering, ASlowSourceDoesNotWaitForABatchToFill) {
  TestJob job = makeJob(
      "simulated", "source = {type = 'PacedSource', events = 30, seconds = 0.011}\n" + chainOf(1));
  job.keep<Words>("step1");
  job.run();
  EXPECT_EQ(job.report().batchSize, 1);
}

TEST(Ordering, TheAutomaticBatchGrowsForSmallEvents) {
  TestJob job = makeJob("simulated",
                        "source = {type = 'WordSource', events = 5000, words = 1}\n" + chainOf(1));
  job.keep<Words>("step1");
  job.run();
  EXPECT_GT(job.report().batchSize, 16);
}

TEST(Ordering, OneCheapBatchAmongHeavyOnesDoesNotInflateTheNext) {
  detail::BatchSizer sizer({.threads = 2, .asynchronous = true});
  for (int batch = 0; batch < 100; ++batch) {
    const int events = sizer.batchSize();
    ASSERT_LE(events, 8);
    const detail::NodeCost cost{events, events * (batch % 2 == 0 ? 0.1 : 1e-6)};
    sizer.completed(events, {&cost, 1}, 0, 1000, 1 << 30);
  }
}

}  // namespace convoy::test
