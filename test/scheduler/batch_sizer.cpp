#include "scheduler/batch_sizer.hpp"

#include <gmock/gmock.h>

#include "observers/batch_sampler.hpp"

namespace convoy::test {

namespace {

struct ModelNode {
  double fixed, each;
  double share = 1;             ///< Of the events, those that reach it.
  double once = 0;              ///< What its first batches take besides.
  std::int64_t bytesMoved = 0;  ///< For each event.
};

/// The size that the sizer settles on, for nodes that take exactly those times.
int settledSize(const std::vector<ModelNode>& nodes, const detail::BatchSizer::Setup& setup,
                double wait = 0, std::size_t bytesEach = 100) {
  detail::BatchSizer sizer(setup);
  double seen = 0;
  for (int batch = 0; batch < 300; ++batch) {
    const int events = sizer.nextBatch();
    std::vector<detail::NodeCost> costs;
    for (const auto& [fixed, each, share, once, bytesMoved] : nodes) {
      const auto own =
          static_cast<int>(std::floor((seen + events) * share) - std::floor(seen * share));
      costs.push_back(
          {own, own > 0 ? fixed + own * each + (batch < 3 ? once : 0) : 0, own * bytesMoved});
    }
    seen += events;
    sizer.completed(events, costs, wait, bytesEach * events, std::size_t{1} << 36);
  }
  return sizer.batchSize();
}

auto isBetween(int least, int most) {
  return testing::AllOf(testing::Ge(least), testing::Le(most));
}

}  // namespace

TEST(BatchSizer, GrowsUntilTheFixedTimeIsAFewPercent) {
  for (const double fixed : {1e-4, 1e-2, 0.12}) {
    for (const double ratio : {1, 30, 1000}) {
      const int size = settledSize({{fixed, fixed / ratio}}, {.threads = 4});
      EXPECT_THAT(size / ratio, testing::AllOf(testing::Ge(8), testing::Le(64))) << fixed;
    }
  }
  EXPECT_EQ(settledSize({{0.12, 0}}, {.threads = 2}), detail::BatchSizer::mostEvents);
}

TEST(BatchSizer, OutgrowsTheFixedCostOfALongChain) {
  EXPECT_GE(settledSize(std::vector<ModelNode>(1000, {2e-6, 50e-9}), {.threads = 4}), 512);
}

TEST(BatchSizer, LeavesAnInterpreterThatThreadsShareMostlyFree) {
  const std::vector<ModelNode> nodes{{0, 1e-6}, {3e-4, 0}};
  const int size = settledSize(nodes, {.threads = 8, .scripted = true});
  EXPECT_LT(3e-4 / (size * 1e-6 / 8), 0.25);
  EXPECT_EQ(settledSize(nodes, {.scripted = true}), settledSize(nodes, {}));
}

TEST(BatchSizer, KeepsBatchesOfSlowEventsSmallEvenIfTheFirstWereSlower) {
  EXPECT_LE(settledSize({{0, 0.1, 1, 5}}, {.threads = 16}), 2);
  EXPECT_THAT(settledSize({{0, 3e-4, 1, 0.02}, {7e-5, 1e-7, 1, 0.1}},
                          {.threads = 16, .asynchronous = true}, 1e-4),
              isBetween(4, 16));
}

TEST(BatchSizer, LooksAtTheEventsThatReachAModuleBehindAFilter) {
  EXPECT_GE(settledSize({{0, 1e-6}, {0.1, 0, 0.01}}, {.threads = 2}), 1 << 15);
  EXPECT_LE(settledSize({{0, 1e-6}, {0, 1, 0.01}}, {.threads = 2}), 400);
}

TEST(BatchSizer, GivesLongKernelsEnoughEventsToFillAGpuAsFarAsTheyFit) {
  const detail::BatchSizer::Setup setup{.threads = 16, .asynchronous = true};
  EXPECT_LE(settledSize({{5e-5, 1e-3}}, setup, 1e-4), 4);
  EXPECT_EQ(settledSize({{5e-5, 1e-3}}, setup, 0.1), 256);
  EXPECT_EQ(settledSize({{5e-5, 1e-3}}, setup, 0.1, 32 << 20), 16);
}

TEST(BatchSizer, KeepsBatchesSmallWhereTheBusIsTheLimitUnlessTheFixedTimeIsLong) {
  const detail::BatchSizer::Setup setup{.threads = 16, .asynchronous = true};
  EXPECT_GE(settledSize({{2e-4, 2.5e-4}}, setup), 16);
  EXPECT_THAT(settledSize({{2e-4, 2.5e-4, 1, 0, 2 << 20}}, setup), isBetween(2, 8));
  EXPECT_THAT(settledSize({{0, 1.5e-6, 1, 0, 8 << 10}}, setup, 5e-5), isBetween(256, 1024));
  EXPECT_GE(settledSize({{0.1, 2.5e-4, 1, 0, 2 << 20}}, setup), 1024);
}

TEST(BatchSizer, RunsFewBatchesOnAGpuUntilTheirSizeIsFoundOrTheSourceCannotFillThem) {
  for (const int mostOfSource : {3, detail::BatchSizer::mostEvents}) {
    detail::BatchSizer sizer({.threads = 16, .asynchronous = true});
    int batches = 0;
    for (; batches < 100 && sizer.allowedInFlight() < sizer.slots(); ++batches) {
      const int before = sizer.batchSize(), events = std::min(sizer.nextBatch(), mostOfSource);
      const detail::NodeCost cost{events, 1e-4 + events * 1e-6};
      sizer.completed(events, {&cost, 1}, 0, events, 1 << 30);
      EXPECT_TRUE(events < before || sizer.batchSize() <= before || sizer.allowedInFlight() == 2);
    }
    EXPECT_LE(batches, mostOfSource == 3 ? sizer.slots() + 2 : 8);
  }
}

TEST(BatchSizer, LetsNoBatchesQueueForTheBusButEnoughWaitForLongKernels) {
  for (const double wait : {4e-4, 0.1}) {
    detail::BatchSizer sizer({.threads = 8, .asynchronous = true});
    for (int batch = 0; batch < 200; ++batch) {
      const int events = sizer.nextBatch();
      const detail::NodeCost cost{events, 5e-5 + events * 2e-4, std::int64_t{events} << 21};
      sizer.completed(events, {&cost, 1}, wait, cost.bytesMoved, std::size_t{1} << 33);
    }
    EXPECT_THAT(sizer.allowedInFlight(), wait < 0.1 ? isBetween(8, 16) : isBetween(32, 32));
  }
}

TEST(BatchSizer, DoesNotTakeWhatTheFirstBatchSetsUpForAFixedCost) {
  for (const bool withGpu : {true, false}) {
    detail::BatchSizer sizer({.threads = 16, .asynchronous = withGpu});
    for (int batch = 0; batch < 40; ++batch) {
      const int events = sizer.nextBatch();
      ASSERT_LE(events, 2048) << withGpu;
      const detail::NodeCost cost{events, (batch == 0 ? 3e-3 : 1e-4) + events * 8e-6};
      sizer.setLeastSize(512);
      sizer.completed(events, {&cost, 1}, 1e-3, events, 1 << 30);
    }
  }
}

TEST(BatchSizer, KeepsToTheBlocksOfASourceUnlessAModuleNeedsMore) {
  constexpr int block = 64;
  for (const double fixed : {0.0, 0.1}) {
    detail::BatchSizer sizer({.threads = 16});
    for (int batch = 0; batch < 150; ++batch) {
      const int events = sizer.nextBatch();
      const std::vector<detail::NodeCost> costs{{events, std::max(events, block) * 3e-5},
                                                {events, fixed + events * 1e-7}};
      sizer.setLeastSize(block);
      sizer.completed(events, costs, 0, events, 1 << 30);
    }
    EXPECT_THAT(sizer.batchSize(),
                fixed > 0 ? isBetween(1 << 14, 1 << 16) : isBetween(block, block));
  }
}

TEST(BatchSizer, GrowsPastAFixedCostEvenIfALargerBatchWasQuickerByChance) {
  for (const double fixed : {0.12, 0.13, 1.0}) {
    detail::BatchSizer sizer({});
    for (int batch = 0; batch < 45; ++batch) {
      const int events = sizer.nextBatch();
      const detail::NodeCost cost{events, fixed * (events < 8 ? 1.002 : 1 + 0.001 * (batch % 2))};
      sizer.completed(events, {&cost, 1}, 0, events, 1 << 30);
    }
    EXPECT_GE(sizer.batchSize(), 1024) << fixed;
  }
}

TEST(BatchSampler, TimesBatchesThatHaveGrownAndNoneThatAreBrieflySmall) {
  detail::BatchSampler sampler;
  std::vector<int> timed;
  for (int batch = 0; batch < 150; ++batch) {
    const int events = batch < 20 ? 4 : batch % 26 == 0 ? 1 : 4096;
    if (sampler.isDue(events, batch) && batch >= 15) timed.push_back(batch);
  }
  EXPECT_THAT(timed, testing::ElementsAre(15, 20, 53, 85, 117, 149));
}

}  // namespace convoy::test
